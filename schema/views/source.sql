-- The source line of each instruction that an action has instance values for. Needs `nvcc -lineinfo`.
CREATE VIEW source_lines AS
SELECT
  a.action_id,     -- The action.
  l.pc,            -- The instruction's address: `metric_instances.correlation_id`.
  p.path AS file,  -- The source file, as the compiler named it.
  l.line           -- The line, from 1.
FROM _actions a
JOIN _source_map_lines l ON l.source_map_id = a.source_map_id
JOIN _paths p ON p.path_id = l.path_id;
