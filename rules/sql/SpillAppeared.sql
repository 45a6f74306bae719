-- A spill appeared
-- The kernel spills registers, or stores to local memory, and did not in its previous run.
-- reports: changes
-- reads: previous run
WITH changed AS MATERIALIZED (
  SELECT p.*, a.kernel_id, a.device, evidence.column2 AS metric,
    (SELECT value FROM metrics WHERE action_id = p.action_id AND name = evidence.column2) AS value,
    -- Beside min(), the other columns come from the row that has the least: the most direct evidence.
    min(evidence.column1) AS directness
  FROM previous_actions p
  CROSS JOIN actions a ON a.action_id = p.previous_action_id
  CROSS JOIN (VALUES
    (1, 'sass__inst_executed_register_spilling'),
    (2, 'derived__local_spilling_requests'),
    (3, 'sass__inst_executed_local_stores'),
    (4, 'smsp__sass_inst_executed_op_local_st.sum'),
    (5, 'smsp__inst_executed_op_local_st.sum'),
    (6, 'l1tex__t_requests_pipe_lsu_mem_local_op_st.sum'),
    (7, 'l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum')) evidence
  WHERE p.run_id = :run_id AND value > 0 AND a.debug_build IS NOT 1
    AND (SELECT debug_build FROM actions WHERE action_id = p.action_id) IS NOT 1
    AND (SELECT value FROM metrics WHERE action_id = p.previous_action_id AND name = evidence.column2) = 0
    -- A trace has no counters, and millions of launches.
    AND EXISTS (SELECT 1 FROM reports JOIN formats USING (format) WHERE run_id = :run_id AND NOT has_timeline)
  GROUP BY p.action_id),
-- An autotuner launches several builds under one name, and none of them may have spilled. That is looked up once
-- for each kernel, and not for each of its launches.
earlier AS MATERIALIZED (
  SELECT kernel_id, device, metric, (
    SELECT max((SELECT value FROM metrics WHERE action_id = other.action_id AND name = changed.metric))
    FROM reports r CROSS JOIN actions other ON other.report_id = r.report_id AND other.kernel_id = changed.kernel_id
    WHERE (r.run_id, other.device) IS (changed.previous_run_id, changed.device)) AS highest
  FROM changed GROUP BY kernel_id, device, metric)
SELECT
  action_id,
  'warning' AS type,
  printf('The kernel now %s (%,d times); in run %s it did not. '
      || 'Build with -Xptxas -v to see the spills, then shorten live ranges, raise the register limit, '
      || 'or index local arrays with constants.',
    CASE WHEN changed.metric LIKE '%spilling%' THEN 'spills registers' ELSE 'stores to local memory' END,
    value, previous_run) AS message,
  changed.metric,
  value
FROM changed
JOIN earlier ON (earlier.kernel_id, earlier.device, earlier.metric)
             IS (changed.kernel_id, changed.device, changed.metric)
WHERE highest = 0;
