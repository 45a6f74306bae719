-- A row for each NVTX range or mark, memory copy, or measurement that a program recorded itself.
CREATE VIEW events AS
SELECT
  r.run_id,        -- The run.
  n.namespace,     -- The NVTX domain, or the namespace that the program chose.
  n.name,          -- The event's name.
  e.start_ns,      -- When it began, on its report's timeline.
  e.duration_ns,   -- How long it took; NULL for a mark, a value, or a range that never ended.
  CASE WHEN e.value_type = 1 AND e.value < 0
    THEN ((e.value >> 32) & 4294967295) * 4294967296.0 + (e.value & 4294967295) ELSE e.value END
    AS value,      -- Its number, if it has one. NULL for NaN; the nearest REAL past 2^63.
  e.payload,       -- One JSON object keyed by entry name, or NULL.
  n.kind,          -- `push_pop`, `start_end`, `mark`, `memcpy`, `duration` or `value`.
  e.report_id,     -- The report or recording.
  (SELECT pid FROM _processes p WHERE p.process_id = e.process_id)
    AS pid,        -- The process.
  (SELECT host FROM _processes p WHERE p.process_id = e.process_id)
    AS host,       -- Its machine.
  e.thread_id,     -- The thread.
  e.depth,         -- For a push/pop range, its place on the stack, 0 at the bottom.
  e.namespace_id,  -- The id that the program gave with the namespace.
  e.frame          -- The frame that it was recorded in.
FROM _events e
JOIN _reports r ON r.report_id = e.report_id
JOIN _event_names n ON n.event_name_id = e.event_name_id;
