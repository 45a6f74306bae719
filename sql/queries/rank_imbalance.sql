-- How unevenly each kernel's time is spread over the ranks of a run; most time above the mean first.
-- :run = NULL  The run's name; by default the latest.
WITH chosen AS (
  -- Files that have no rank are numbered by their GPUs instead: one export can hold all of a machine's.
  SELECT a.name, a.duration_ns, coalesce(r.rank, (SELECT ordinal FROM devices WHERE device_id = a.device_id)) AS rank
  FROM reports r
  JOIN actions a USING (report_id)
  WHERE r.run_id = (SELECT run_id FROM runs WHERE :run IS NULL OR name = :run ORDER BY time DESC, run_id DESC)
),
totals AS MATERIALIZED (
  SELECT name, rank, total(duration_ns) AS total_ns FROM chosen WHERE rank IS NOT NULL GROUP BY name, rank
),
-- A rank that never launched a kernel spent no time in it, which is imbalance too.
filled AS (
  SELECT name, rank, coalesce(total_ns, 0) AS total_ns, total_ns IS NOT NULL AS launched
  FROM (SELECT DISTINCT name FROM totals)
  CROSS JOIN (SELECT DISTINCT rank FROM totals)
  LEFT JOIN totals USING (name, rank)
),
ranked AS (
  SELECT *,
    first_value(rank) OVER (PARTITION BY name ORDER BY total_ns, rank) AS fastest_rank,
    first_value(rank) OVER (PARTITION BY name ORDER BY total_ns DESC, rank) AS slowest_rank
  FROM filled
)
SELECT
  name,
  sum(launched) AS ranks,
  fastest_rank,
  min(total_ns) AS fastest_ns,
  slowest_rank,
  max(total_ns) AS slowest_ns,
  avg(total_ns) AS mean_ns,
  max(total_ns) / avg(total_ns) AS slowest_to_mean
FROM ranked
GROUP BY name
ORDER BY max(total_ns) - avg(total_ns) DESC, name;
