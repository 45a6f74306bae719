-- Registers rose
-- The kernel needs more registers per thread than in its previous run.
-- requires: launch__registers_per_thread
-- reports: changes
-- reads: previous run
WITH changed AS MATERIALIZED (
  SELECT p.*, a.kernel_id, a.device, now.name AS metric, now.value, was.value AS old_value
  FROM previous_actions p
  JOIN actions a ON a.action_id = p.previous_action_id
  JOIN metrics now ON now.action_id = p.action_id AND now.name = 'launch__registers_per_thread'
  JOIN metrics was ON was.action_id = p.previous_action_id AND was.name = 'launch__registers_per_thread'
  WHERE p.run_id = :run_id AND now.value > was.value AND a.debug_build IS NOT 1
    AND (SELECT debug_build FROM actions WHERE action_id = p.action_id) IS NOT 1
    -- This spares reading the millions of launches of a trace in which nothing rose.
    AND EXISTS (
      SELECT 1 FROM previous_setups f WHERE f.run_id = :run_id
        AND (SELECT value FROM metrics WHERE action_id = f.action_id AND name = 'launch__registers_per_thread')
          > (SELECT value FROM metrics WHERE action_id = f.previous_action_id AND name = 'launch__registers_per_thread'))),
-- An autotuner launches several builds under one name, so the level must be a new high. That is looked up once
-- for each kernel, and not for each of its launches.
earlier AS MATERIALIZED (
  SELECT kernel_id, device, (
    SELECT max((SELECT value FROM metrics WHERE action_id = other.action_id AND name = changed.metric))
    FROM reports r CROSS JOIN actions other ON other.report_id = r.report_id AND other.kernel_id = changed.kernel_id
    WHERE (r.run_id, other.device) IS (changed.previous_run_id, changed.device)) AS highest
  FROM changed GROUP BY kernel_id, device)
SELECT
  action_id,
  'warning' AS type,
  printf('Registers per thread rose from %d to %d since run %s, so fewer warps may fit on a multiprocessor. '
      || 'Look for values that now live longer, or set a limit with __launch_bounds__.',
    old_value, value, previous_run) AS message,
  metric,
  value
FROM changed
JOIN earlier ON (earlier.kernel_id, earlier.device) IS (changed.kernel_id, changed.device)
WHERE value > highest;
