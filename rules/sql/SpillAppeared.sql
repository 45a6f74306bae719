-- A spill appeared
-- The kernel spills registers, or stores to local memory, and did not in its previous run.
-- reports: changes
SELECT
  p.action_id,
  'warning' AS type,
  printf('The kernel now %s (%,d times); in run %s it did not. '
      || 'Build with -Xptxas -v to see the spills, then shorten live ranges, raise the register limit, '
      || 'or index local arrays with constants.',
    CASE WHEN now.name LIKE '%spilling%' THEN 'spills registers' ELSE 'stores to local memory' END,
    now.value, p.previous_run) AS message,
  now.name AS metric,
  now.value,
  -- Beside min(), the other columns come from the row that has the least: the most direct evidence.
  min(evidence.column1) AS directness
FROM previous_actions p
CROSS JOIN (VALUES
  (1, 'sass__inst_executed_register_spilling'),
  (2, 'derived__local_spilling_requests'),
  (3, 'sass__inst_executed_local_stores'),
  (4, 'smsp__sass_inst_executed_op_local_st.sum'),
  (5, 'smsp__inst_executed_op_local_st.sum'),
  (6, 'l1tex__t_requests_pipe_lsu_mem_local_op_st.sum'),
  (7, 'l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum')) evidence
CROSS JOIN metrics now ON now.action_id = p.action_id AND now.name = evidence.column2
WHERE p.run_id = :run_id AND now.value > 0
  AND (SELECT value FROM metrics WHERE action_id = p.previous_action_id AND name = evidence.column2) = 0
GROUP BY p.action_id;
