-- A run is one measurement of one build: the reports that were ingested or recorded together.
CREATE VIEW runs AS
SELECT
  run_id,     -- The run's id.
  name,       -- Its unique name.
  commit_id,  -- The commit that was measured, if given.
  branch,     -- Its branch, if given.
  time        -- When it was measured, in UTC: `2025-03-04T22:20:08Z`. History is in this order, then by id.
FROM _runs;

-- The runs that have a note.
CREATE VIEW run_notes AS
SELECT
  run_id,            -- The run.
  user_note AS note  -- The text of `profdb edit --note`.
FROM _runs WHERE user_note IS NOT NULL;

-- The tags of each run.
CREATE VIEW run_tags AS
SELECT
  run_id,  -- The run.
  key,     -- The part before `=` in `--tag KEY=VALUE`.
  value    -- The part after it.
FROM _run_tags;

-- A report is one ingested file, or one recording.
CREATE VIEW reports AS
SELECT
  report_id,                     -- The report's id.
  run_id,                        -- Its run.
  path,                          -- The file, as it was named to `ingest`.
  format,                        -- `ncu-rep`, `ncu-csv`, `ncu-console`, `ncu-gui-csv`, `nsys-sqlite`, `pytorch-trace`, `benchmark`, `compiled`, `ptxas-log` or `recording`.
  tool_version,                  -- The profiler's version, if the file tells.
  time,                          -- When the profiler started, in UTC.
  host,                          -- The machine that was profiled.
  command_line,                  -- The profiler's command line.
  clock_control,                 -- `base`, `boost` or `none`, as set or as that version's default; NULL if unknown.
  cache_control,                 -- `all` or `none`, likewise.
  replay_mode,                   -- `kernel`, `application`, `range` or `app-range`, likewise.
  rank,                          -- The rank of the process, in a run of many.
  partial,                       -- 1 if the file was cut short, and `--partial` kept its complete launches.
  rounded,                       -- 1 if its values were rounded before profdb saw them.
  bytes,                         -- The size of the file's content.
  lower(hex(digest)) AS digest,  -- The XXH3-128 hash of that content.
  origin_ns                      -- Of a trace: the zero of its timeline, by its machine's clock.
FROM _reports;

-- What the files of each stored format can tell.
CREATE VIEW formats AS
SELECT
  format,        -- As in `reports`.
  profiler,      -- The tool behind it. Each times a launch in its own way, so their durations do not mix.
  has_counters,  -- 1 if its launches can have hardware counters.
  has_timeline,  -- 1 if it has every launch of a program, with its place in time.
  is_suite,      -- 1 if each launch was measured alone, and so is judged for itself.
  is_printed,    -- 1 if it was printed for people: values are rounded, and names may be shortened.
  is_benchmark,  -- 1 if it has the results of benchmarks, and no launches.
  is_compiled    -- 1 if it has kernels that were compiled, but not run.
FROM _formats;

-- Everything else that a report says about its session: systems, versions and profiler settings.
CREATE VIEW report_properties AS
SELECT
  report_id,  -- The report.
  name,       -- Such as `target.processor` or `version.CUDA Version`.
  value       -- As text.
FROM _report_properties;

-- What was wrong in a report without being a reason to refuse it.
CREATE VIEW diagnostics AS
SELECT
  report_id,  -- The report.
  code,       -- The kind of problem, such as `damaged_cubin`.
  message,    -- What happened, and what is missing because of it.
  count       -- How often.
FROM _diagnostics;
