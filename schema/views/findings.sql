-- A row for each message that a rule gave about an action.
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
  f.title                -- The message's own heading, or NULL.
FROM _findings f
JOIN _rule_results x ON x.result_id = f.result_id
JOIN _rules r ON r.rule_id = x.rule_id;
