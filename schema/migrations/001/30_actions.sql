-- Actions: kernel launches, and the ranges, command lists and graphs that are profiled as a whole.

CREATE TABLE _devices (
  device_id          INTEGER PRIMARY KEY,
  digest             BLOB NOT NULL UNIQUE,
  name               TEXT,
  ordinal            INTEGER,
  compute_capability TEXT,
  sm_count           INTEGER
);

CREATE TABLE _kernels (
  kernel_id      INTEGER PRIMARY KEY,
  digest         BLOB NOT NULL UNIQUE,
  name           TEXT NOT NULL,
  demangled_name TEXT NOT NULL,
  mangled_name   TEXT NOT NULL
);
CREATE INDEX _kernels_by_name ON _kernels (name);

CREATE TABLE _actions (
  action_id      INTEGER PRIMARY KEY AUTOINCREMENT,
  report_id      INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  idx            INTEGER NOT NULL,
  workload       INTEGER NOT NULL,  -- db::Workload
  kernel_id      INTEGER NOT NULL REFERENCES _kernels,
  duration_ns    REAL,
  start_ns       INTEGER,
  grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
  block_x INTEGER, block_y INTEGER, block_z INTEGER,
  device_id      INTEGER REFERENCES _devices,
  process_id     INTEGER REFERENCES _processes,
  thread_id      INTEGER,
  context_id     INTEGER,
  stream_id      INTEGER,
  api_call_id    INTEGER,
  unix_time      INTEGER,
  clock_locked   INTEGER,
  code_hash      INTEGER,
  value_set_id   INTEGER NOT NULL REFERENCES _value_sets,
  shared_set_id  INTEGER REFERENCES _value_sets,
  nvtx_state_id  INTEGER REFERENCES _nvtx_states,
  section_set_id INTEGER REFERENCES _section_sets,
  source_map_id  INTEGER REFERENCES _source_maps,
  call_stack_id  INTEGER REFERENCES _call_stacks,
  extra_blob_id  INTEGER REFERENCES _blobs,  -- the fields of the result that profdb does not interpret
  UNIQUE (report_id, idx)
);
CREATE INDEX _actions_by_kernel ON _actions (kernel_id, report_id);

CREATE TABLE _action_properties (
  action_id INTEGER NOT NULL REFERENCES _actions ON DELETE CASCADE,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (action_id, name)
) WITHOUT ROWID;

CREATE TABLE _call_stacks (
  call_stack_id INTEGER PRIMARY KEY,
  digest        BLOB NOT NULL UNIQUE
);

CREATE TABLE _stack_frames (
  call_stack_id INTEGER NOT NULL REFERENCES _call_stacks ON DELETE CASCADE,
  language      TEXT NOT NULL,
  depth         INTEGER NOT NULL,
  module        TEXT NOT NULL,
  pc            INTEGER NOT NULL,
  function      TEXT NOT NULL,
  file          TEXT NOT NULL,
  line          INTEGER NOT NULL,
  PRIMARY KEY (call_stack_id, language, depth)
) WITHOUT ROWID;
