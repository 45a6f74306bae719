-- Runs and the reports that they consist of.
--
-- `rm`, `check` and `merge` know no table by name. They follow the declared keys, so every table keeps to
-- these rules:
--   * Every stored id is declared with REFERENCES; none hides in text or JSON.
--   * A part of something references its one owner ON DELETE CASCADE, and an index or the primary key starts
--     with that column. Ownership leads up to a run, or to a shared row.
--   * A shared row has no owner. It has an INTEGER PRIMARY KEY, and a UNIQUE key that is the same in every
--     database. It is deleted when nothing refers to it any more.
--   * A table that neither refers nor is referred to holds facts about the whole database. It is kept and merged
--     by its primary key.

CREATE TABLE _runs (
  run_id    INTEGER PRIMARY KEY AUTOINCREMENT,
  name      TEXT NOT NULL UNIQUE,
  uid       BLOB NOT NULL,  -- random: tells a copy of this run from another run with its name
  commit_id TEXT,
  branch    TEXT,
  time      TEXT NOT NULL
);
CREATE INDEX _runs_by_time ON _runs (time);
CREATE INDEX _runs_by_uid ON _runs (uid);

CREATE TABLE _run_tags (
  run_id INTEGER NOT NULL REFERENCES _runs ON DELETE CASCADE,
  key    TEXT NOT NULL,
  value  TEXT NOT NULL,
  PRIMARY KEY (run_id, key)
) WITHOUT ROWID;

CREATE TABLE _reports (
  report_id     INTEGER PRIMARY KEY AUTOINCREMENT,
  run_id        INTEGER NOT NULL REFERENCES _runs ON DELETE CASCADE,
  digest        BLOB NOT NULL UNIQUE,
  path          TEXT NOT NULL,
  format        TEXT NOT NULL,
  bytes         INTEGER NOT NULL,
  time          TEXT,
  tool_version  TEXT,
  host          TEXT,
  command_line  TEXT,
  clock_control TEXT,
  cache_control TEXT,
  replay_mode   TEXT,
  rank          INTEGER,
  partial       INTEGER NOT NULL,
  rounded       INTEGER NOT NULL
);
CREATE INDEX _reports_by_run ON _reports (run_id);

CREATE TABLE _report_properties (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (report_id, name)
) WITHOUT ROWID;

CREATE TABLE _diagnostics (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  code      TEXT NOT NULL,
  message   TEXT NOT NULL,
  count     INTEGER NOT NULL,
  PRIMARY KEY (report_id, code, message)
) WITHOUT ROWID;

CREATE TABLE _processes (
  process_id INTEGER PRIMARY KEY,
  report_id  INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  pid        INTEGER NOT NULL,
  host       TEXT NOT NULL,
  name       TEXT NOT NULL,
  UNIQUE (report_id, pid, host, name)
);

-- Cubins, source files and other bulky content, as zstd frames.
CREATE TABLE _blobs (
  blob_id    INTEGER PRIMARY KEY,
  digest     BLOB NOT NULL UNIQUE,
  size       INTEGER NOT NULL,
  compressed BLOB NOT NULL
);
