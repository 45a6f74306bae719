-- The statistics of a ProfilingContext, over the durations in each run. A condition on `run` or `run_id` limits
-- the work to those runs.
CREATE VIEW timing_statistics AS
SELECT
  u.run_id,                                     -- The run.
  u.name AS run,                                -- Its name.
  json_extract(s.value, '$[0]') AS scope,       -- What was timed: `nvtx_range` (the range itself), `launches_in_range` (each launch inside it), `kernel`, `module` (each launch of its kernels), `duration` (a program's own measurements) or `memcpy`.
  json_extract(s.value, '$[1]') AS namespace,   -- The NVTX domain or namespace; NULL for a kernel or module.
  json_extract(s.value, '$[2]') AS name,        -- The name of the range, event or kernel function. For a module, the start of its cubin's hash, which is the same in every run.
  json_extract(s.value, '$[3]') AS kernel_id,   -- For a kernel, which of those with that name.
  json_extract(s.value, '$[4]') AS count,       -- The number of samples.
  json_extract(s.value, '$[5]') AS min_ns,      -- The shortest.
  json_extract(s.value, '$[6]') AS max_ns,      -- The longest.
  json_extract(s.value, '$[7]') AS total_ns,    -- Their sum.
  json_extract(s.value, '$[7]') / json_extract(s.value, '$[4]')
    AS mean_ns,                                 -- Their mean, rounded down.
  json_extract(s.value, '$[8]') AS median_ns,   -- The 50th percentile. Percentiles are interpolated between the two nearest samples.
  json_extract(s.value, '$[9]') AS p90_ns,      -- The 90th percentile.
  json_extract(s.value, '$[10]') AS p95_ns,     -- The 95th percentile.
  json_extract(s.value, '$[11]') AS p99_ns,     -- The 99th percentile.
  json_extract(s.value, '$[12]') AS stddev_ns   -- The sample standard deviation; 0 for one sample.
-- SQLite would not move a condition on the run past both the grouping and the window. So each run's rows are
-- worked out by a subquery of their own, and come back as JSON.
FROM _runs u CROSS JOIN json_each((
  SELECT json_group_array(json(summary)) FROM (
    SELECT json_array(
      scope, namespace, name, kernel_id, count(*), min(ns), max(ns), CAST(total(ns) AS INTEGER),
      total(ns * max(0, 1 - abs(position - 0.50 * last))), total(ns * max(0, 1 - abs(position - 0.90 * last))),
      total(ns * max(0, 1 - abs(position - 0.95 * last))), total(ns * max(0, 1 - abs(position - 0.99 * last))),
      sqrt(total((ns - mean) * (ns - mean)) / max(count(*) - 1, 1))) AS summary
    FROM (
      SELECT *, row_number() OVER sorted - 1 AS position, count(*) OVER sorted - 1 AS last,
             avg(ns) OVER sorted AS mean
      FROM (
        SELECT 'kernel' AS scope, NULL AS namespace, k.name, k.kernel_id,
               CAST(round(a.duration_ns) AS INTEGER) AS ns
        FROM _reports r CROSS JOIN _actions a USING (report_id) CROSS JOIN _kernels k USING (kernel_id)
        WHERE r.run_id = u.run_id
        UNION ALL
        SELECT 'module', NULL,
               ifnull((SELECT lower(hex(substr(b.digest, 1, 8))) FROM _blobs b WHERE b.blob_id = m.cubin_blob_id),
                      'module ' || m.module_id),
               NULL, CAST(round(a.duration_ns) AS INTEGER)
        FROM _reports r CROSS JOIN _actions a USING (report_id)
        CROSS JOIN _action_modules USING (action_id) CROSS JOIN _modules m USING (module_id)
        WHERE r.run_id = u.run_id
        UNION ALL
        SELECT 'launches_in_range', d.name, g.name, NULL, CAST(round(a.duration_ns) AS INTEGER)
        FROM _reports r CROSS JOIN _actions a USING (report_id)
        CROSS JOIN _nvtx_domains d USING (nvtx_state_id) CROSS JOIN _nvtx_ranges g USING (nvtx_state_id, domain_idx)
        -- A launch counts once, however many of its ranges share a name.
        WHERE r.run_id = u.run_id AND NOT EXISTS (
          SELECT 1 FROM _nvtx_ranges earlier
          WHERE (earlier.nvtx_state_id, earlier.domain_idx, earlier.name) = (g.nvtx_state_id, g.domain_idx, g.name)
            AND (earlier.is_push_pop, earlier.depth) < (g.is_push_pop, g.depth))
        UNION ALL
        SELECT CASE WHEN kind IN ('push_pop', 'start_end') THEN 'nvtx_range' ELSE kind END,
               namespace, name, NULL, duration_ns
        FROM events WHERE run_id = u.run_id
      )
      WHERE ns IS NOT NULL
      WINDOW sorted AS (PARTITION BY scope, namespace, name, kernel_id ORDER BY ns
                        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    )
    GROUP BY scope, namespace, name, kernel_id
  )
)) s;
