-- Registers rose
-- The kernel needs more registers per thread than in its previous run.
-- requires: launch__registers_per_thread
-- reports: changes
SELECT
  p.action_id,
  'warning' AS type,
  printf('Registers per thread rose from %d to %d since run %s, so fewer warps may fit on a multiprocessor. '
      || 'Look for values that now live longer, or set a limit with __launch_bounds__.',
    was.value, now.value, p.previous_run) AS message,
  now.name AS metric,
  now.value
FROM previous_actions p
JOIN metrics now ON now.action_id = p.action_id AND now.name = 'launch__registers_per_thread'
JOIN metrics was ON was.action_id = p.previous_action_id AND was.name = 'launch__registers_per_thread'
WHERE p.run_id = :run_id AND now.value > was.value;
