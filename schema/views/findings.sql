-- A row for each message that a rule gave about an action. Applying an edited rule replaces its earlier findings.
CREATE VIEW findings AS
SELECT
  f.finding_id,          -- The finding's id.
  x.action_id,           -- The action.
  r.identifier AS rule,  -- The rule's identifier.
  r.origin,              -- `report` if the profiler stored it, `rerun` if `profdb rules run` did.
  f.type,                -- `none`, `ok`, `optimization`, `warning` or `error`.
  f.message,             -- The text, verbatim, links included.
  f.speedup,             -- The rule's estimate in percent, or NULL.
  f.speedup_type,        -- `global` for a share of the action's time, `local` for a share of one unit's work.
  f.title,               -- The message's own heading, or NULL.
  f.result_id            -- The application of the rule, in `rule_results`.
FROM _findings f
JOIN _rule_results x ON x.result_id = f.result_id
JOIN _rules r ON r.rule_id = x.rule_id;

-- A row for each rule and action that it was tried on, even if it had nothing to say. In a trace, the first
-- launch of a kernel stands for all those about which the rule had nothing to say.
CREATE VIEW rule_results AS
SELECT
  x.result_id,           -- The result's id.
  x.action_id,           -- The action.
  r.identifier AS rule,  -- The rule's identifier.
  r.origin,              -- As in `findings`.
  x.status,              -- `done`, `skipped` or `failed`.
  x.reason,              -- Why it was skipped, or the traceback of its failure; else NULL.
  r.title,               -- The rule's name for people.
  r.section,             -- The section that it belongs to, or empty.
  nullif(lower(hex(substr(r.version, 1, 16))), '')
    AS version,          -- A hash of the rule, its helpers and the rules that it builds on; NULL from a report.
  CASE r.author WHEN 0 THEN 'profdb' WHEN 1 THEN 'Nsight Compute' ELSE 'user' END
    AS author,           -- `profdb`, `Nsight Compute` or `user`.
  coalesce((SELECT CAST(content AS INTEGER) FROM _rule_attachments t
            WHERE t.result_id = x.result_id AND t.kind = 'cover' AND x.status = 'skipped'), 1)
    AS launches          -- 1, except for a skip in a trace, which stands for all launches of its kernel.
FROM _rule_results x
JOIN _rules r ON r.rule_id = x.rule_id;

-- A row for each message that `profdb rules run` has stored about a whole run.
CREATE VIEW run_findings AS
SELECT
  p.run_id,              -- The run.
  r.identifier AS rule,  -- The rule's identifier.
  f.type,                -- As in `findings`. The failure of a rule is an `error`.
  f.title,               -- The message's own heading, or NULL.
  f.message,             -- The text.
  f.speedup              -- The percentage of the run's time that a fix could save, or NULL.
FROM _run_findings f
JOIN _reports p ON p.report_id = f.report_id
JOIN _rules r ON r.rule_id = f.rule_id
WHERE f.type IS NOT NULL;

-- The numbers that a rule gave as evidence for a finding.
CREATE VIEW focus_metrics AS
SELECT
  finding_id,  -- The finding.
  position,    -- The order within it, from 0.
  name,        -- Usually the name of a metric.
  value,       -- As the rule gave it; NULL for NaN.
  severity,    -- `default`, `low` or `high`.
  info         -- What the rule says about this number.
FROM _focus_metrics;

-- The tables that a rule attached to a finding.
CREATE VIEW finding_tables AS
SELECT
  finding_id,                                         -- The finding.
  position,                                           -- The order within it, from 0.
  json_extract(json, '$.title') AS title,             -- Its heading, or empty.
  json_extract(json, '$.description') AS description, -- What it shows, or empty.
  json_extract(json, '$.columns') AS header,          -- A JSON array of column names.
  json_extract(json, '$.rows') AS data                -- A JSON array of rows, each an array.
FROM _finding_tables;

-- The notes that rules left on instructions and source lines.
CREATE VIEW source_markers AS
SELECT
  m.result_id,           -- The application of the rule, as in `findings`.
  x.action_id,           -- The action.
  r.identifier AS rule,  -- The rule's identifier.
  r.origin,              -- As in `findings`.
  m.type,                -- As in `findings`.
  m.message,             -- The text, verbatim.
  m.pc,                  -- The instruction's address; NULL for a note on a line.
  coalesce(m.file, (SELECT file FROM source_lines l WHERE l.action_id = x.action_id AND l.pc = m.pc))
    AS file,             -- The source file; for an instruction, from `source_lines`.
  coalesce(m.line, (SELECT line FROM source_lines l WHERE l.action_id = x.action_id AND l.pc = m.pc))
    AS line              -- The line, from 1.
FROM _source_markers m
JOIN _rule_results x ON x.result_id = m.result_id
JOIN _rules r ON r.rule_id = x.rule_id;

-- The charts that a rule loaded and the rules that it proposed.
CREATE VIEW rule_attachments AS
SELECT
  result_id,  -- The application of the rule.
  kind,       -- `proposal`, `chart`, or `report_chart` for a chart stored in a report.
  CASE kind WHEN 'report_chart' THEN content ELSE CAST(content AS TEXT) END
    AS content  -- The proposed rule's identifier, the text of the chart file, or a report's protobuf bytes.
FROM _rule_attachments
WHERE kind NOT IN ('handover', 'change', 'gap', 'cover', 'rows');
