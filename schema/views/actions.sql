-- An action is one measured kernel launch, or one range, command list or graph measured as a whole. A
-- benchmark's case is one too, and so is a kernel's compiled code for one architecture.
CREATE VIEW actions AS
SELECT
  a.action_id,       -- The action's id.
  r.run_id,          -- Its run.
  a.report_id,       -- Its report.
  a.idx,             -- Its position in the report, from 0.
  k.name,            -- The function name, without parameters or template arguments.
  k.demangled_name,  -- The whole signature.
  k.mangled_name,    -- The linker's name.
  a.kernel_id,       -- The same for all actions that have these three names, in any run.
  (SELECT name FROM _devices d WHERE d.device_id = a.device_id)
    AS device,       -- The GPU's name.
  a.duration_ns,     -- `gpu__time_duration.sum`; NULL where the launch failed or was not timed.
  CASE a.workload WHEN 0 THEN 'kernel' WHEN 1 THEN 'range' WHEN 2 THEN 'cmdlist' WHEN 3 THEN 'graph'
    WHEN 4 THEN 'benchmark' ELSE 'compiled' END
    AS workload,     -- `kernel`, `range`, `cmdlist`, `graph`, `benchmark` or `compiled`.
  a.grid_x,          -- Blocks in x.
  a.grid_y,          -- Blocks in y.
  a.grid_z,          -- Blocks in z.
  a.block_x,         -- Threads of a block in x.
  a.block_y,         -- Threads of a block in y.
  a.block_z,         -- Threads of a block in z.
  a.device_id,       -- The GPU, in `devices`.
  (SELECT pid FROM _processes p WHERE p.process_id = a.process_id)
    AS pid,          -- The launching process.
  (SELECT name FROM _processes p WHERE p.process_id = a.process_id)
    AS process,      -- Its program.
  a.thread_id,       -- The launching thread.
  a.context_id,      -- The CUDA context.
  a.stream_id,       -- The CUDA stream.
  a.api_call_id,     -- The number of the launching call in its process.
  a.start_ns,        -- When it began on the report's timeline, if the report has one.
  strftime('%Y-%m-%dT%H:%M:%SZ', a.unix_time, 'unixepoch')
    AS time,         -- When it was profiled, in UTC.
  a.clock_locked,    -- 1 if the GPU's clocks were locked while it ran, 0 if not, NULL if unknown.
  a.code_hash,       -- A hash of the kernel's machine code; NULL without a cubin.
  k.stable_name,     -- The signature without what differs between builds. Equal names are the same kernel.
  (SELECT name FROM _runs u WHERE u.run_id = r.run_id)
    AS run_name,     -- The name of its run.
  (SELECT commit_id FROM _runs u WHERE u.run_id = r.run_id)
    AS run_commit,   -- The commit of its run, if given.
  a.debug_build      -- 1 if its code was compiled for a debugger (`nvcc -G`), 0 if not, NULL without a cubin.
FROM _actions a
JOIN _reports r ON r.report_id = a.report_id
JOIN _kernels k ON k.kernel_id = a.kernel_id;

-- A kernel is a distinct set of the three names.
CREATE VIEW kernels AS
SELECT
  kernel_id,       -- The kernel's id.
  name,            -- The function name; template instances and overloads share it.
  demangled_name,  -- The whole signature.
  mangled_name     -- The linker's name.
FROM _kernels;

-- How often each report launched each kernel on each model of GPU. It is quick, however many launches there are.
CREATE VIEW run_kernels AS
SELECT
  run_id,     -- The run.
  report_id,  -- The report.
  kernel_id,  -- The kernel.
  nullif(device, '')
    AS device,  -- The GPU's name.
  launches,   -- How many launches.
  total_ns    -- The sum of their durations; NULL if none was timed.
FROM _run_kernels;

-- A device is a distinct vendor, warp size and set of `device__attribute_*` values. The last are also in `metrics`,
-- for each action.
CREATE VIEW devices AS
SELECT
  device_id,           -- The device's id.
  name,                -- Such as `NVIDIA A10G`.
  ordinal,             -- Its CUDA device number.
  compute_capability,  -- Such as `8.6`.
  sm_count,            -- Its number of multiprocessors.
  vendor,              -- `NVIDIA`, `AMD` or `Intel`; NULL if unknown.
  warp_size            -- The threads of a warp, or of a wavefront on AMD; NULL if unknown.
FROM _devices;

-- Rarer facts about an action: `comment`, and `comment.SECTION` for one on a section; `context_name` and
-- `stream_name` from NVTX; `renamed`; `series_id` and `series_parameters` in a profile series; and
-- `green_context`, `unsupported_device` and `timed_warp_samples`, which are 1 where they apply. A benchmark's
-- case that has no result has `skipped` or `failed`, with the reason, and one of Google Benchmark can have a `label`.
CREATE VIEW action_properties AS
SELECT
  action_id,  -- The action.
  name,       -- Such as `stream_name`.
  value       -- As text.
FROM _action_properties;

-- The CPU call stack of each launch, where the profiler collected it.
CREATE VIEW call_stacks AS
SELECT
  a.action_id,  -- The action.
  f.language,   -- `native` or `python`.
  f.depth,      -- The frame's position in the report, from 0.
  f.module,     -- Its executable or library.
  f.pc,         -- Its address.
  f.function,   -- Its function, or empty.
  f.file,       -- Its source file, or empty.
  f.line        -- Its line, or 0.
FROM _actions a
JOIN _stack_frames f ON f.call_stack_id = a.call_stack_id;

-- The sections that were collected for each action.
CREATE VIEW sections AS
SELECT
  a.action_id,    -- The action.
  s.section_id,   -- The section, in `section_metrics`.
  s.identifier,   -- Such as `SpeedOfLight`.
  s.title,        -- Its name for people.
  s.description,  -- What it shows.
  s.sort_order    -- Sections are shown in this order.
FROM _actions a
JOIN _section_set_members m ON m.section_set_id = a.section_set_id
JOIN _sections s ON s.section_id = m.section_id;

-- The metrics that each section lists, including those for other GPU generations.
CREATE VIEW section_metrics AS
SELECT
  section_id,  -- The section.
  position,    -- The order within it.
  part,        -- `header` for its summary, `body` for its tables and charts, or `other`.
  heading,     -- The title of that table or chart.
  name,        -- The metric's name.
  label        -- What the section calls it.
FROM _section_metrics;
