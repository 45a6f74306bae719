-- The source lines on which each kernel of a run spends most samples or, without samples, instructions.
-- :run = NULL  The run's name; by default the latest that has the kernel.
-- :kernel = NULL  Only the kernels with this function name.
-- :action = NULL  Only the launch with this action_id, in whatever run.
-- :top = 5  How many lines to list for each kernel.
WITH chosen AS MATERIALIZED (
  SELECT action_id, kernel_id FROM actions WHERE action_id = :action
  UNION ALL
  SELECT action_id, kernel_id FROM actions
  WHERE :action IS NULL AND (:kernel IS NULL OR name = :kernel) AND run_id = (
    SELECT run_id FROM runs r
    WHERE (:run IS NULL OR name = :run)
      AND EXISTS (SELECT 1 FROM actions a WHERE a.run_id = r.run_id AND (:kernel IS NULL OR a.name = :kernel))
    ORDER BY time DESC, run_id DESC)
),
counters (metric, reason) AS MATERIALIZED (
  VALUES ('inst_executed', NULL), ('smsp__pcsamp_sample_count', NULL)
  UNION
  SELECT name, substr(name, 34) FROM metric_names
  WHERE name GLOB 'smsp__pcsamp_warps_issue_stalled_*' AND name NOT GLOB '*_not_issued'
),
readings AS (
  SELECT chosen.action_id, kernel_id, c.metric, c.reason, i.correlation_id AS pc, i.value
  FROM chosen
  CROSS JOIN counters c
  CROSS JOIN metric_instances i ON i.action_id = chosen.action_id AND i.name = c.metric AND i.value > 0
),
placed AS MATERIALIZED (
  SELECT s.* FROM chosen CROSS JOIN source_lines s USING (action_id)
),
-- Instructions without a line are kept up to the end, so that a share is of the whole kernel.
counts AS (
  SELECT kernel_id, file, line, metric, reason, total(value) AS amount, min(action_id) AS action_id
  FROM readings LEFT JOIN placed USING (action_id, pc)
  GROUP BY kernel_id, file, line, metric
),
lines AS (
  SELECT kernel_id, file, line, action_id,
    max(total(amount) FILTER (WHERE metric = 'smsp__pcsamp_sample_count'),
        total(amount) FILTER (WHERE reason IS NOT NULL)) AS samples,
    total(amount) FILTER (WHERE metric = 'inst_executed') AS instructions,
    max(stall) AS stall
  FROM (
    -- 'selected' is the warp that issues: no stall.
    SELECT *, first_value(nullif(reason, 'selected')) OVER (
      PARTITION BY kernel_id, file, line ORDER BY nullif(reason, 'selected') IS NULL, amount DESC, reason) AS stall
    FROM counts)
  GROUP BY kernel_id, file, line
),
shares AS (
  SELECT *, sum(samples) OVER kernel > 0 AS sampled, sum(instructions) OVER kernel > 0 AS counted,
    100 * coalesce(samples / sum(samples) OVER kernel, instructions / sum(instructions) OVER kernel) AS percent
  FROM lines
  WINDOW kernel AS (PARTITION BY kernel_id)
),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY kernel_id ORDER BY percent DESC, file, line) AS place
  FROM shares WHERE file IS NOT NULL AND percent > 0
)
SELECT k.name, r.kernel_id, r.file, r.line,
  (SELECT trim(source_text(f.compressed, r.line), char(32, 9)) FROM source_files f
   WHERE f.action_id = r.action_id AND replace(f.file, '\', '/') = r.file) AS text,
  iif(r.sampled, CAST(r.samples AS INTEGER), NULL) AS samples,
  iif(r.counted, CAST(r.instructions AS INTEGER), NULL) AS instructions,
  r.percent, r.stall
FROM ranked r JOIN kernels k USING (kernel_id)
WHERE r.place <= :top
ORDER BY k.name, r.kernel_id, r.place;
