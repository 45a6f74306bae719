-- The result of each case of a benchmark, in each run. In `profdb query`, each parameter is a further column; one
-- that has the name of a column below is `param_NAME`.
CREATE VIEW benchmarks AS
SELECT
  a.action_id,   -- The result, in `actions`.
  a.run_id,      -- Its run.
  a.run_name,    -- The name of its run.
  a.run_commit,  -- The commit of its run, if known.
  k.benchmark,   -- The benchmark's name, without parameters.
  a.name,        -- The case's name, with them.
  a.device,      -- The GPU's name. Where none was named, the CPU as the file describes it.
  coalesce(p.name, 'measured')
    AS status,   -- `measured`, `skipped` or `failed`.
  p.value
    AS reason,   -- Why it was skipped, or how it failed.
  a.duration_ns, -- Its time; NULL if it has none, or measures something else.
  coalesce(a.duration_ns, (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'value'))
    AS value,    -- Its result, whatever that measures.
  k.unit,        -- `ns` for a time, else as the file has it; `unknown` where it has neither a result nor a unit.
  CASE k.better WHEN 0 THEN 'lower' WHEN 1 THEN 'higher' END
    AS better,   -- `lower` or `higher`; NULL if the file does not tell.
  nullif(k.program, '')
    AS program   -- The name of the program that has it, if known.
FROM actions a
JOIN _kernels k ON k.kernel_id = a.kernel_id
LEFT JOIN _action_properties p ON p.action_id = a.action_id AND p.name IN ('skipped', 'failed')
WHERE k.benchmark IS NOT NULL;

-- The parameters of each result's case.
CREATE VIEW benchmark_parameters AS
SELECT
  a.action_id,  -- The result.
  p.position,   -- From 0.
  p.name,       -- As in the file; `arg0`, `arg1` and so on where that has none.
  p.value       -- A number or text.
FROM _actions a
JOIN _kernel_parameters p ON p.kernel_id = a.kernel_id;

-- Each repetition or round of a result, where the file has them.
CREATE VIEW benchmark_samples AS
SELECT
  action_id,  -- The result.
  idx,        -- From 0.
  value       -- In the result's unit.
FROM metric_instances WHERE name = 'samples';

-- The throughputs, counters and statistics that come with each result. They are in `metrics` too.
CREATE VIEW benchmark_counters AS
SELECT
  a.action_id,  -- The result.
  n.name,       -- As in the file, such as `bytes_per_second`.
  CAST(v.value AS REAL)
    AS value,   -- The median, where there are repetitions.
  n.unit,       -- Empty if unknown.
  CASE n.better WHEN 0 THEN 'lower' WHEN 1 THEN 'higher' END
    AS better   -- `lower` or `higher`; NULL where neither is, or nothing tells.
FROM _actions a
JOIN _values v ON v.value_set_id = a.value_set_id
JOIN _metric_names n ON n.metric_id = v.metric_id
WHERE a.workload = 4 AND v.kind = 4 AND n.name NOT IN ('value', 'gpu__time_duration.sum');
