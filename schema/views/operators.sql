-- The GPU time of a trace's PyTorch operators, by their inputs and by the code that called them. No time is in two rows.
CREATE VIEW operator_times AS
SELECT
  r.run_id,           -- The run.
  t.report_id,        -- The trace.
  t.device,           -- The GPU, as in `timeline_devices`.
  t.operator_id,      -- Equal for an operator with the same inputs, in every run.
  o.name
    AS operator,      -- Such as `aten::addmm`. Work outside operators has a name in brackets.
  o.shapes,           -- The shape of each input, as JSON: `[[512],[141,512],[]]`. NULL without `record_shapes`.
  o.types,            -- The type of each input, as JSON.
  CASE o.kind WHEN 1 THEN 'matrix' WHEN 2 THEN 'convolution' WHEN 3 THEN 'attention' WHEN 4 THEN 'normalisation'
    WHEN 5 THEN 'elementwise' WHEN 6 THEN 'copy' WHEN 7 THEN 'collective' ELSE 'other' END
    AS kind,          -- `matrix`, `convolution`, `attention`, `normalisation`, `elementwise`, `copy`, `collective` or `other`.
  o.precision,        -- Such as `bf16`; of a cast, `fp32 to bf16`.
  t.called_as,        -- The outermost `aten` operator around it, such as `aten::linear`; or else the next of any kind.
  s.module,           -- The modules around it, from the outermost: `Model_0/Block_3/Linear_7`. NULL without `with_stack`.
  s.file,             -- The file of the innermost Python function outside PyTorch, from its package on.
  s.line,             -- The line at which that function begins.
  s.function,         -- Its name.
  t.calls,            -- How many calls launched something.
  t.launches,         -- Their kernels, copies and memsets.
  t.gpu_ns,           -- The sum of the durations of those.
  o.flops,            -- The operations of one call, where they are known.
  o.bytes,            -- What one call must read and write, likewise.
  o.flops * 1e9 * t.calls / t.gpu_ns
    AS flops_per_second,  -- The rate that it reached.
  o.bytes * 1e9 * t.calls / t.gpu_ns
    AS bytes_per_second   -- Likewise.
FROM _operator_times t
JOIN _reports r ON r.report_id = t.report_id
JOIN _operators o ON o.operator_id = t.operator_id
LEFT JOIN _call_sites s ON s.call_site_id = t.call_site_id;

-- Each call that `operator_times` sums up.
CREATE VIEW operator_calls AS
SELECT
  r.run_id,       -- The run.
  c.report_id,    -- The trace.
  c.operator_id,  -- As in `operator_times`, like the next five.
  o.name
    AS operator,  -- Its name.
  o.shapes,       -- The shapes of its inputs.
  s.module,       -- The modules around it.
  s.file,         -- The file of the Python function that called it.
  s.line,         -- The line at which that function begins.
  c.thread_id,    -- The thread. Its rows of `api_calls` during the call lead to the launches.
  c.start_ns,     -- When it began, on its report's timeline.
  c.host_ns,      -- How long it took on the host.
  c.gpu_ns,       -- The sum of the durations of what it launched.
  c.launches      -- How many kernels, copies and memsets those are.
FROM _operator_calls c
JOIN _reports r ON r.report_id = c.report_id
JOIN _operators o ON o.operator_id = c.operator_id
LEFT JOIN _call_sites s ON s.call_site_id = c.call_site_id;

-- The kernels that each operator of a trace launched.
CREATE VIEW operator_kernels AS
SELECT
  r.run_id,       -- The run.
  k.report_id,    -- The trace.
  k.operator_id,  -- As in `operator_times`.
  o.name
    AS operator,  -- Its name.
  o.shapes,       -- The shapes of its inputs.
  k.kernel_id,    -- The kernel.
  k.launches,     -- How often the operator launched it.
  k.gpu_ns        -- The sum of those durations.
FROM _operator_kernels k
JOIN _reports r ON r.report_id = k.report_id
JOIN _operators o ON o.operator_id = k.operator_id;

-- The launches of a PyTorch trace that it describes as an exchange between ranks.
CREATE VIEW collectives AS
SELECT
  r.run_id,         -- The run.
  c.report_id,      -- The trace.
  r.rank,           -- Its rank.
  a.action_id,      -- The launch.
  c.name,           -- Such as `allreduce`.
  c.process_group,  -- The ranks that take part, as the trace names them.
  c.group_size,     -- How many they are.
  c.bytes,          -- The larger of this rank's input and output.
  a.start_ns,       -- When the kernel began.
  a.duration_ns     -- How long it took, with its wait for the other ranks.
FROM _collectives c
JOIN _reports r ON r.report_id = c.report_id
JOIN _actions a ON a.report_id = c.report_id AND a.idx = c.idx;
