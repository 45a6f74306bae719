-- Code: the modules that a process loaded, and the source line of each measured instruction.

CREATE TABLE _modules (
  module_id     INTEGER PRIMARY KEY,
  report_id     INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  sm_version    INTEGER NOT NULL,  -- major << 16 | minor
  cubin_blob_id INTEGER REFERENCES _blobs,
  extra_blob_id INTEGER REFERENCES _blobs  -- the fields of the module that profdb does not interpret
);
CREATE INDEX _modules_by_report ON _modules (report_id);

-- Where the driver placed each function of a module. None: the cubin's own addresses are absolute.
CREATE TABLE _module_functions (
  module_id    INTEGER NOT NULL REFERENCES _modules ON DELETE CASCADE,
  position     INTEGER NOT NULL,
  address      INTEGER NOT NULL,
  symbol_index INTEGER,
  name         TEXT NOT NULL,
  PRIMARY KEY (module_id, position)
) WITHOUT ROWID;

CREATE TABLE _paths (
  path_id INTEGER PRIMARY KEY,
  path    TEXT NOT NULL UNIQUE
);

-- Source files that the profiler imported.
CREATE TABLE _module_files (
  module_id INTEGER NOT NULL REFERENCES _modules ON DELETE CASCADE,
  path_id   INTEGER NOT NULL REFERENCES _paths,
  blob_id   INTEGER NOT NULL REFERENCES _blobs,
  PRIMARY KEY (module_id, path_id)
) WITHOUT ROWID;

-- One for a kernel; any number for a range, command list or graph.
CREATE TABLE _action_modules (
  action_id INTEGER NOT NULL REFERENCES _actions ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  module_id INTEGER NOT NULL REFERENCES _modules,
  PRIMARY KEY (action_id, position)
) WITHOUT ROWID;

-- Only addresses that an action has values for are resolved at ingest: a cubin can hold hundreds of
-- functions that never ran. The API resolves any other address from the cubin.
CREATE TABLE _source_maps (
  source_map_id INTEGER PRIMARY KEY,
  digest        BLOB NOT NULL UNIQUE
);

CREATE TABLE _source_map_lines (
  source_map_id INTEGER NOT NULL REFERENCES _source_maps ON DELETE CASCADE,
  pc            INTEGER NOT NULL,
  path_id       INTEGER NOT NULL REFERENCES _paths,
  line          INTEGER NOT NULL,
  PRIMARY KEY (source_map_id, pc)
) WITHOUT ROWID;
