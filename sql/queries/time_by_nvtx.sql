-- The kernel time inside each NVTX range of a run. A launch counts towards every range that encloses it.
-- :run = NULL  The run's name; by default the latest.
WITH enclosed AS (
  SELECT DISTINCT
    a.action_id,
    a.duration_ns,
    n.domain,
    n.kind,
    CASE n.kind
      WHEN 'push_pop' THEN group_concat(n.name, '/') OVER (PARTITION BY a.action_id, n.domain, n.kind ORDER BY n.depth)
      ELSE n.name
    END AS path
  FROM actions a
  JOIN nvtx_ranges n USING (action_id)
  WHERE a.run_id = (SELECT run_id FROM runs WHERE :run IS NULL OR name = :run ORDER BY time DESC, run_id DESC)
)
SELECT domain, kind, path, count(*) AS launches, sum(duration_ns) AS total_ns
FROM enclosed
GROUP BY domain, kind, path
ORDER BY total_ns DESC, path;
