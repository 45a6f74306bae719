-- The matcher pairs kernels, so a report's kernels need only be found by `family`: a hash of a stable name and a GPU
-- model.
DROP TABLE _report_shapes;

CREATE TABLE old_report_kernels AS SELECT * FROM _report_kernels;
DROP TABLE _report_kernels;
CREATE TABLE _report_kernels (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  kernel_id INTEGER NOT NULL REFERENCES _kernels,
  device    TEXT NOT NULL,     -- the GPU model; empty if unknown
  family    INTEGER NOT NULL,
  idx       INTEGER NOT NULL,  -- of its first launch
  launches  INTEGER NOT NULL,
  total_ns  REAL,              -- NULL if none was timed
  PRIMARY KEY (report_id, kernel_id, device)
) WITHOUT ROWID;
INSERT INTO _report_kernels (report_id, kernel_id, device, family, idx, launches, total_ns)
SELECT report_id, kernel_id, device, family, idx, launches, total_ns FROM old_report_kernels;
DROP TABLE old_report_kernels;
CREATE INDEX _report_kernels_by_family ON _report_kernels (family, report_id);

-- What the matcher says, without aliases, so that `previous_actions` works in any SQLite program. See
-- kernels::Predecessors. Its rows lead from run to run, so like the other tables named profdb_*, it is outside the
-- declared keys and is never merged.
CREATE TABLE profdb_pairs (
  run_id             INTEGER NOT NULL,
  report_id          INTEGER NOT NULL,
  launch_key         TEXT NOT NULL,
  first_idx          INTEGER NOT NULL,  -- of the launches with that key
  kernel_id          INTEGER NOT NULL,
  previous_run_id    INTEGER NOT NULL,
  previous_action_id INTEGER,
  PRIMARY KEY (run_id, report_id, launch_key)
) WITHOUT ROWID;
CREATE INDEX profdb_pairs_by_previous_run ON profdb_pairs (previous_run_id);

-- The runs that have changed since. The triggers note it in the same transaction, whoever the writer is.
CREATE TABLE profdb_stale_runs (run_id INTEGER PRIMARY KEY);
INSERT INTO profdb_stale_runs (run_id) SELECT run_id FROM _runs;

CREATE TRIGGER profdb_kernel_added AFTER INSERT ON _report_kernels BEGIN
  INSERT OR IGNORE INTO profdb_stale_runs (run_id) SELECT run_id FROM _reports WHERE report_id = new.report_id;
END;
CREATE TRIGGER profdb_report_removed AFTER DELETE ON _reports BEGIN
  INSERT OR IGNORE INTO profdb_stale_runs (run_id) VALUES (old.run_id);
END;
CREATE TRIGGER profdb_run_moved AFTER UPDATE OF time, branch ON _runs
WHEN new.time IS NOT old.time OR new.branch IS NOT old.branch BEGIN
  INSERT OR IGNORE INTO profdb_stale_runs (run_id) VALUES (old.run_id);
END;
