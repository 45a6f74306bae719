-- What rules said about actions: at profiling time ('report'), or in `profdb rules run` ('rerun').

CREATE TABLE _rules (
  rule_id    INTEGER PRIMARY KEY,
  identifier TEXT NOT NULL,
  title      TEXT NOT NULL,
  section    TEXT NOT NULL,
  origin     TEXT NOT NULL,
  version    BLOB NOT NULL,  -- see rules::ResultKeys; empty for a result stored in a report
  UNIQUE (identifier, title, section, origin, version)
);

-- What a Python rule file said about itself (rules::Description), so that a run with nothing to do need not
-- start Python.
CREATE TABLE _rule_descriptions (
  rule_id     INTEGER NOT NULL REFERENCES _rules ON DELETE CASCADE,
  file_key    BLOB NOT NULL,  -- digest of the file's path and content
  description BLOB NOT NULL,
  PRIMARY KEY (rule_id, file_key)
);

-- One application of one rule to one action, even if it had nothing to say.
CREATE TABLE _rule_results (
  result_id INTEGER PRIMARY KEY,
  action_id INTEGER NOT NULL REFERENCES _actions ON DELETE CASCADE,
  rule_id   INTEGER NOT NULL REFERENCES _rules,
  status    TEXT NOT NULL,  -- 'done', 'skipped' or 'failed'
  reason    TEXT            -- why it was skipped, or the traceback
);
CREATE INDEX _rule_results_by_action ON _rule_results (action_id, rule_id);

CREATE TABLE _findings (
  finding_id   INTEGER PRIMARY KEY,
  result_id    INTEGER NOT NULL REFERENCES _rule_results ON DELETE CASCADE,
  type         TEXT NOT NULL,
  title        TEXT,
  message      TEXT NOT NULL,
  speedup      REAL,
  speedup_type TEXT  -- NULL where the rule gave no estimate
);
CREATE INDEX _findings_by_result ON _findings (result_id);

CREATE TABLE _focus_metrics (
  finding_id INTEGER NOT NULL REFERENCES _findings ON DELETE CASCADE,
  position   INTEGER NOT NULL,
  name       TEXT NOT NULL,
  value,  -- NULL for NaN
  severity   TEXT NOT NULL,
  info       TEXT NOT NULL,
  PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;

CREATE TABLE _finding_tables (
  finding_id INTEGER NOT NULL REFERENCES _findings ON DELETE CASCADE,
  position   INTEGER NOT NULL,
  json       TEXT NOT NULL,  -- see db::Finding::tables
  PRIMARY KEY (finding_id, position)
);

CREATE TABLE _source_markers (
  result_id INTEGER NOT NULL REFERENCES _rule_results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  type      TEXT NOT NULL,
  message   TEXT NOT NULL,
  pc        INTEGER,  -- of a marker on an instruction
  file      TEXT,     -- with line, of a marker on source
  line      INTEGER,
  PRIMARY KEY (result_id, position)
) WITHOUT ROWID;

-- Whatever else a rule produced: see db::Attachment.
CREATE TABLE _rule_attachments (
  result_id INTEGER NOT NULL REFERENCES _rule_results ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  kind      TEXT NOT NULL,
  content   BLOB NOT NULL,
  PRIMARY KEY (result_id, position)
);
