-- Occupancy fell
-- Fewer of the kernel's warps fit on a multiprocessor than in its previous run.
-- requires: sm__maximum_warps_per_active_cycle_pct
-- reports: changes
WITH changed AS MATERIALIZED (
  SELECT p.*, a.demangled_name, a.device, now.name AS metric, now.value, was.value AS old_value
  FROM previous_actions p
  JOIN actions a ON a.action_id = p.action_id
  JOIN metrics now ON now.action_id = p.action_id AND now.name = 'sm__maximum_warps_per_active_cycle_pct'
  JOIN metrics was ON was.action_id = p.previous_action_id AND was.name = 'sm__maximum_warps_per_active_cycle_pct'
  WHERE p.run_id = :run_id AND now.value < was.value),
-- Launches of one kernel can differ, in dynamic shared memory for one, so the level must be a new low. That is
-- looked up once for each kernel, and not for each of its launches.
earlier AS MATERIALIZED (
  SELECT demangled_name, device, (
    SELECT min((SELECT value FROM metrics WHERE action_id = other.action_id AND name = changed.metric))
    FROM actions other
    WHERE (other.run_id, other.demangled_name, other.device)
       IS (changed.previous_run_id, changed.demangled_name, changed.device)) AS lowest
  FROM changed GROUP BY demangled_name, device)
SELECT
  action_id,
  'warning' AS type,
  printf('Theoretical occupancy fell from %.0f%% to %.0f%% since run %s, which leaves fewer warps to hide '
      || 'latency. See whether registers, shared memory or the block size changed.',
    old_value, value, previous_run) AS message,
  metric,
  value
FROM changed
JOIN earlier ON (earlier.demangled_name, earlier.device) IS (changed.demangled_name, changed.device)
-- One warp is worth more than a percent, so anything less is the rounding of a CSV export.
WHERE value < lowest - 1;
