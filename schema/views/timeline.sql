-- How each GPU of a trace spent its time. Compute, exposed communication, exposed copies and idle add up to the window.
CREATE VIEW timeline_devices AS
SELECT
  r.run_id,                    -- The run.
  g.report_id,                 -- The trace.
  g.device,                    -- The CUDA device number; the machine's own where processes number their GPUs differently.
  g.gpu_name,                  -- Such as `Tesla T4`, if the trace tells.
  g.kernels,                   -- How many kernels it ran.
  g.kernel_ns,                 -- The sum of their durations, even where they overlap.
  g.start_ns,                  -- When its first kernel, graph, copy or memset began.
  g.span_ns,                   -- From then until the last one ended.
  g.busy_ns,                   -- The time in which any of them ran.
  g.window_ns - g.busy_ns
    AS idle_ns,                -- The rest of `window_ns`.
  (g.window_ns - g.busy_ns) * 1.0 / max(g.window_ns, 1)
    AS idle_share,             -- That as a fraction of the window.
  g.compute_ns,                -- The time in which a graph ran, or a kernel that is not communication.
  g.communication_ns,          -- The time in which a kernel of NCCL or the like ran.
  g.copy_ns,                   -- The time in which a copy or memset ran.
  g.overlap_ns,                -- The time in which at least two of those three ran.
  g.exposed_communication_ns,  -- Communication with no compute beside it.
  g.busy_ns - g.compute_ns - g.exposed_communication_ns
    AS exposed_copy_ns,        -- Copies and memsets with no kernel or graph beside them.
  g.exposed_host_copy_ns,      -- Of that, copies between the host and the GPU.
  g.exposed_pageable_copy_ns,  -- Of that, those from or to pageable memory.
  g.window_ns,                 -- The span, widened to the whole of the first and last step; without time whose kernels were lost.
  (SELECT vendor FROM _devices d WHERE d.device_id = g.device_id)
    AS vendor                  -- `NVIDIA`, `AMD` or `Intel`, if the trace tells.
FROM _gpu_times g
JOIN _reports r ON r.report_id = g.report_id;

-- All the idle time of each GPU of a trace, by its cause.
CREATE VIEW timeline_idle AS
SELECT
  r.run_id,         -- The run.
  i.report_id,      -- The trace.
  i.device,         -- The GPU, as in `timeline_devices`.
  i.cause,          -- `synchronisation`, `launch_rate`, `cuda_call`, `late_host`, `queued` or `unknown`.
  nullif(i.api_call, '')
    AS api_call,    -- The function that synchronised, or that took long.
  nullif(i.range_name, '')
    AS range_name,  -- The innermost range that was open for most of the gap, with N for its numbers.
  i.gaps,           -- How many gaps had this as their main cause.
  i.idle_ns         -- The time.
FROM _idle_times i
JOIN _reports r ON r.report_id = i.report_id;

-- The 100 longest stretches in which each GPU of a trace did nothing.
CREATE VIEW timeline_gaps AS
SELECT
  r.run_id,       -- The run.
  g.report_id,    -- The trace.
  g.device,       -- The GPU, as in `timeline_devices`.
  g.start_ns,     -- When the gap began, on its report's timeline.
  g.duration_ns,  -- How long it was.
  g.cause,        -- Its main cause, as in `timeline_idle`.
  g.api_call,     -- The function that synchronised, or that took long.
  g.range_name,   -- The innermost range that was open for most of it.
  g.next_work     -- The kernel, graph or copy that ended it; empty at the end of the last step.
FROM _gaps g
JOIN _reports r ON r.report_id = g.report_id;

-- Wall and GPU time for each name of a range in a trace. Names that differ only in numbers share a row.
CREATE VIEW timeline_ranges AS
SELECT
  r.run_id,      -- The run.
  t.report_id,   -- The trace.
  t.namespace,   -- The NVTX domain.
  t.range_name,  -- The name, with N for its numbers: `Step N`.
  t.count,       -- How many ranges, without those that lie inside another of the same name or never ended.
  t.wall_ns,     -- The sum of their durations on the host.
  t.gpu_ns,      -- The sum of the durations of the kernels, graphs, copies and memsets that they launched.
  t.launches     -- How many those are.
FROM _range_times t
JOIN _reports r ON r.report_id = t.report_id;

-- A row for each pass of a traced program's main loop, if it has a range for that.
CREATE VIEW timeline_steps AS
SELECT
  r.run_id,     -- The run.
  s.report_id,  -- The trace.
  s.step_name,  -- The range's name, with N for its numbers: `ProfilerStep#N`. Of a server, `prefill step`, `decode step` or `mixed step`.
  s.position,   -- Its place among the trace's steps, from 0.
  (SELECT pid FROM _processes p WHERE p.process_id = s.process_id)
    AS pid,     -- The process.
  s.start_ns,   -- When it began, on its report's timeline.
  s.wall_ns,    -- How long it took: from then, or from the end of the step before it, until its GPU work had ended too.
  s.gpu_ns,     -- The sum of the durations of the kernels, graphs, copies and memsets that it launched.
  s.launches,   -- How many those are.
  s.host_ns     -- How long its range was open.
FROM _steps s
JOIN _reports r ON r.report_id = s.report_id;

-- The kernels of a trace that have an operator, or communicate.
CREATE VIEW timeline_kernels AS
SELECT
  r.run_id,        -- The run.
  k.report_id,     -- The trace.
  k.kernel_id,     -- The kernel.
  nullif(k.operator_name, '')
    AS operator,   -- The one or two operators that launched most of its time.
  k.communicates   -- 1 if it exchanges data between GPUs. Those that `profdb.toml` adds are not marked.
FROM _traced_kernels k
JOIN _reports r ON r.report_id = k.report_id;
