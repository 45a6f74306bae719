-- A traced kernel's launches, summed up by what the built-in rules can tell apart: see db/summary/launch_kinds.h.
CREATE TABLE _launch_kinds (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  kernel_id INTEGER NOT NULL REFERENCES _kernels,
  first_idx INTEGER NOT NULL,
  longest_idx INTEGER NOT NULL,
  launches INTEGER NOT NULL,
  total_ns REAL NOT NULL,
  PRIMARY KEY (report_id, kernel_id, first_idx)
) WITHOUT ROWID;
