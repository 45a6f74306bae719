-- What a gate concluded. The rows belong to the first report of its last run, so that they are merged with that. The
-- view `verdicts` describes the columns. Position 0 is the whole build.
CREATE TABLE _verdicts (
  report_id  INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  position   INTEGER NOT NULL,
  kind       TEXT NOT NULL,
  name       TEXT,
  label      TEXT NOT NULL,  -- of the whole build: its baseline
  device     TEXT,
  metric     TEXT,
  verdict    TEXT NOT NULL,
  fails_gate INTEGER NOT NULL,
  baseline   REAL,
  candidate  REAL,
  change     REAL,
  threshold  REAL,
  reason     TEXT,
  signature  TEXT,
  shape      TEXT,
  PRIMARY KEY (report_id, position)
) WITHOUT ROWID;
