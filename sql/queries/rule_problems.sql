-- Why rules were skipped or failed, with an action to look at for each reason.
-- :rule = NULL  Only this rule.
SELECT
  rule,
  status,
  sum(launches) AS actions,
  min(action_id) AS first_action_id,
  substr(reason, 1, instr(reason || char(10), char(10)) - 1) AS reason
FROM rule_results
WHERE status <> 'done' AND (:rule IS NULL OR rule = :rule)
GROUP BY rule, status, 5
UNION ALL
SELECT rule, 'failed', 0, NULL, substr(message, instr(message, ': ') + 2) FROM run_findings
WHERE title = 'Rule failed' AND (:rule IS NULL OR rule = :rule)
GROUP BY rule, 5
ORDER BY status, rule, actions DESC;
