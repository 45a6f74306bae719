-- PyTorch's operators in a trace, and what else its summaries have gained. The views of operators.sql and timeline.sql
-- describe the columns. db::summarize_all_traces() fills them for the traces of earlier formats.

ALTER TABLE _reports ADD COLUMN origin_ns INTEGER;
ALTER TABLE _gpu_times ADD COLUMN window_ns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE _gpu_times ADD COLUMN device_id INTEGER REFERENCES _devices;
ALTER TABLE _steps ADD COLUMN host_ns INTEGER NOT NULL DEFAULT 0;
UPDATE _gpu_times SET window_ns = span_ns;
UPDATE _steps SET host_ns = wall_ns;

-- See db::VisibleGpu.
CREATE TABLE _visible_gpus (
  process_id INTEGER NOT NULL REFERENCES _processes ON DELETE CASCADE,
  device     INTEGER NOT NULL,
  gpu        INTEGER NOT NULL,
  PRIMARY KEY (process_id, device)
) WITHOUT ROWID;

CREATE TABLE _operators (
  operator_id  INTEGER PRIMARY KEY,
  digest       BLOB NOT NULL UNIQUE,
  name         TEXT NOT NULL,
  shapes       TEXT,
  types        TEXT,
  kind         INTEGER NOT NULL,  -- gpu::OperatorKind
  precision    TEXT,
  flops        INTEGER,
  bytes        INTEGER,
  is_unaligned INTEGER NOT NULL
);

CREATE TABLE _call_sites (
  call_site_id INTEGER PRIMARY KEY,
  digest       BLOB NOT NULL UNIQUE,
  module       TEXT,
  file         TEXT,
  line         INTEGER,
  function     TEXT
);

CREATE TABLE _operator_calls (
  report_id    INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  idx          INTEGER NOT NULL,
  operator_id  INTEGER NOT NULL REFERENCES _operators,
  call_site_id INTEGER REFERENCES _call_sites,
  thread_id    INTEGER,
  start_ns     INTEGER NOT NULL,
  host_ns      INTEGER NOT NULL,
  gpu_ns       INTEGER NOT NULL,
  launches     INTEGER NOT NULL,
  PRIMARY KEY (report_id, idx)
) WITHOUT ROWID;

-- Those calls, summed up. `idx` is that of the first one.
CREATE TABLE _operator_times (
  report_id        INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  idx              INTEGER NOT NULL,
  operator_id      INTEGER NOT NULL REFERENCES _operators,
  call_site_id     INTEGER REFERENCES _call_sites,
  called_as        TEXT,
  device           INTEGER NOT NULL,
  calls            INTEGER NOT NULL,
  launches         INTEGER NOT NULL,
  gpu_ns           INTEGER NOT NULL,
  communication_ns INTEGER NOT NULL,
  host_copy_ns     INTEGER NOT NULL,
  uses_tf32        INTEGER NOT NULL,
  durations        BLOB NOT NULL,  -- as in _launch_groups
  PRIMARY KEY (report_id, idx)
) WITHOUT ROWID;

CREATE TABLE _operator_kernels (
  report_id   INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  operator_id INTEGER NOT NULL REFERENCES _operators,
  kernel_id   INTEGER NOT NULL REFERENCES _kernels,
  launches    INTEGER NOT NULL,
  gpu_ns      INTEGER NOT NULL,
  PRIMARY KEY (report_id, operator_id, kernel_id)
) WITHOUT ROWID;

-- The elementwise operators that ran one after another on tensors of one size; at most 100 for each trace.
CREATE TABLE _operator_chains (
  report_id    INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  position     INTEGER NOT NULL,
  operators    TEXT NOT NULL,  -- 'aten::mul, aten::add'
  elements     INTEGER NOT NULL,
  call_site_id INTEGER REFERENCES _call_sites,
  count        INTEGER NOT NULL,
  gpu_ns       INTEGER NOT NULL,
  saving_ns    INTEGER NOT NULL,  -- if the results in between never went to memory
  PRIMARY KEY (report_id, position)
) WITHOUT ROWID;

-- The kernels of a trace that have an operator, or communicate; see gpu::KernelName.
CREATE TABLE _traced_kernels (
  report_id     INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  kernel_id     INTEGER NOT NULL REFERENCES _kernels,
  operator_name TEXT NOT NULL,
  communicates  INTEGER NOT NULL,
  PRIMARY KEY (report_id, kernel_id)
) WITHOUT ROWID;
CREATE INDEX _traced_kernels_by_kernel ON _traced_kernels (kernel_id, report_id);

CREATE TABLE _collectives (
  report_id     INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  idx           INTEGER NOT NULL,  -- of its kernel's launch
  name          TEXT NOT NULL,
  process_group TEXT,
  group_size    INTEGER,
  bytes         INTEGER,
  PRIMARY KEY (report_id, idx)
) WITHOUT ROWID;
