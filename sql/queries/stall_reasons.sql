-- Why the warps of each kernel in a run wait, from the Warp State section or else from PC sampling.
-- :run = NULL  The run's name; by default the latest.
-- :kernel = NULL  Only the kernels with this function name.
-- :top = 3  How many reasons to list for each.
WITH reasons (metric, reason, sampled) AS MATERIALIZED (
  -- 'selected' is the warp that issues: no stall.
  SELECT name, replace(substr(name, 35), '_per_issue_active.ratio', ''), 0 FROM metric_names
  WHERE name GLOB 'smsp__average_warps_issue_stalled_*_per_issue_active.ratio' AND name NOT GLOB '*stalled_selected*'
  UNION ALL
  SELECT name, substr(name, 34), 1 FROM metric_names
  WHERE name GLOB 'smsp__pcsamp_warps_issue_stalled_*' AND name NOT GLOB '*_not_issued' AND name NOT GLOB '*stalled_selected'
),
totals AS (
  SELECT a.kernel_id, a.name, s.reason, s.sampled, sum(m.value) AS weight,
         min(s.sampled) OVER (PARTITION BY a.kernel_id) AS best_source
  FROM actions a
  CROSS JOIN reasons s
  CROSS JOIN metrics m ON m.action_id = a.action_id AND m.name = s.metric
  WHERE a.run_id = (SELECT run_id FROM runs WHERE :run IS NULL OR name = :run ORDER BY time DESC, run_id DESC)
    AND (:kernel IS NULL OR a.name = :kernel)
  GROUP BY a.kernel_id, s.metric
),
ranked AS (
  SELECT kernel_id, name, reason, 100.0 * weight / sum(weight) OVER (PARTITION BY kernel_id) AS percent,
         row_number() OVER (PARTITION BY kernel_id ORDER BY weight DESC, reason) AS place
  FROM totals
  WHERE sampled = best_source AND weight > 0
)
SELECT name, kernel_id, reason, percent FROM ranked WHERE place <= :top ORDER BY name, kernel_id, place;
