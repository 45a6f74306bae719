-- What each `profdb gate` concluded, at the time and with the settings that it had: a row for the whole build, one for
-- each kernel or recorded step, and one for each total that failed.
CREATE VIEW verdicts AS
SELECT
  r.run_id,      -- The last run that the gate made of the candidate.
  (SELECT label FROM _verdicts b WHERE b.report_id = v.report_id AND b.position = 0)
    AS against,  -- The baseline, in words.
  v.kind,        -- `build`, `kernel`, `benchmark`, `event` or `total`.
  v.name,        -- The function's or the event's name.
  CASE WHEN v.position > 0 THEN v.label END
    AS label,    -- The name, with whatever tells it from the others.
  v.device,      -- The GPU's name.
  v.metric,      -- The metric that decided.
  v.verdict,     -- As in `compare`.
  v.fails_gate,  -- 1 if it kept the build from passing.
  v.baseline,    -- The metric for one launch. For the build and for a total, GPU time in ns.
  v.candidate,   -- Likewise.
  v.change,      -- A fraction.
  v.threshold,   -- The fraction that the change had to pass.
  v.reason,      -- The deciding reason; NULL for a kernel that is unchanged.
  v.signature,   -- The kernel's demangled name.
  v.shape        -- Its launch shape, as in `compare`.
FROM _verdicts v
JOIN _reports r ON r.report_id = v.report_id;
