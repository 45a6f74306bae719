-- What each input format can tell; see db::Traits. A new format adds its own row.
CREATE TABLE _formats (
  format           TEXT NOT NULL PRIMARY KEY,
  profiler         TEXT NOT NULL,
  has_counters     INTEGER NOT NULL,
  has_timeline     INTEGER NOT NULL,
  is_suite         INTEGER NOT NULL,
  is_printed       INTEGER NOT NULL,
  coarsest_tick_ns REAL NOT NULL,
  is_benchmark     INTEGER NOT NULL DEFAULT 0,
  is_compiled      INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

INSERT INTO _formats (format, profiler, has_counters, has_timeline, is_suite, is_printed, coarsest_tick_ns)
SELECT * FROM (VALUES
  ('ncu-rep',       'Nsight Compute',       1, 0, 1, 0, 0),
  ('ncu-csv',       'Nsight Compute',       1, 0, 1, 1, 0),
  ('ncu-gui-csv',   'Nsight Compute',       1, 0, 1, 1, 0),
  ('ncu-console',   'Nsight Compute',       1, 0, 1, 1, 0),
  ('nsys-sqlite',   'Nsight Systems',       0, 1, 0, 0, 0),
  ('pytorch-trace', 'the PyTorch profiler', 0, 1, 0, 0, 1000),
  ('recording',     'a recording',          0, 0, 0, 0, 0))
WHERE column1 IN (SELECT format FROM _reports);
