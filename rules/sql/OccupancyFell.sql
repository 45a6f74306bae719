-- Occupancy fell
-- Fewer of the kernel's warps fit on a multiprocessor than in its previous run.
-- requires: sm__maximum_warps_per_active_cycle_pct
-- reports: changes
SELECT
  p.action_id,
  'warning' AS type,
  printf('Theoretical occupancy fell from %.0f%% to %.0f%% since run %s, which leaves fewer warps to hide '
      || 'latency. See whether registers, shared memory or the block size changed.',
    was.value, now.value, p.previous_run) AS message,
  now.name AS metric,
  now.value
FROM previous_actions p
JOIN actions a ON a.action_id = p.action_id
JOIN metrics now ON now.action_id = p.action_id AND now.name = 'sm__maximum_warps_per_active_cycle_pct'
JOIN metrics was ON was.action_id = p.previous_action_id AND was.name = 'sm__maximum_warps_per_active_cycle_pct'
-- One warp is worth more than a percent, so anything less is the rounding of a CSV export.
WHERE p.run_id = :run_id AND now.value < was.value - 1
  -- Launches of one kernel can differ, in dynamic shared memory for one. This level must be a new low.
  AND NOT EXISTS (
    SELECT 1
    FROM actions other
    JOIN metrics m ON m.action_id = other.action_id AND m.name = now.name
    WHERE other.run_id = p.previous_run_id AND other.demangled_name = a.demangled_name AND m.value <= now.value + 1);
