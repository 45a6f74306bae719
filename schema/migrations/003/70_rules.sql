-- Whose rule it is (profdb::RuleAuthor), and the built-in rule whose cause it reports; see rules::LoadedRule. Both are
-- part of `version`. Formats 1 and 2 stored neither, so they are guessed here, and `rules run` sets them right. The
-- version of a rule in SQL has three digests.
ALTER TABLE _rules ADD COLUMN author INTEGER NOT NULL DEFAULT 2;
ALTER TABLE _rules ADD COLUMN cause TEXT NOT NULL DEFAULT '';

UPDATE _rules SET author = 1 WHERE origin = 'report' OR length(version) = 16 AND identifier IN (
  'AchievedOccupancy', 'CPIStall', 'FPInstructions', 'HighPipeUtilization', 'IssueSlotUtilization',
  'LaunchConfiguration', 'LocalMemoryUsage', 'MemoryApertureUsage', 'MemoryCacheAccessPattern', 'MemoryL2Compression',
  'Occupancy', 'PCSamplingData', 'PMSamplingData', 'SOLBottleneck', 'SOLFPRoofline', 'SharedMemoryConflicts',
  'SlowPipeLimiter', 'TheoreticalOccupancy', 'ThreadDivergence', 'UncoalescedGlobalAccess', 'UncoalescedSharedAccess',
  'WorkloadImbalance');
UPDATE _rules SET author = 0, cause = identifier WHERE origin = 'rerun' AND CASE length(version)
  WHEN 16 THEN identifier IN (
    'BankConflicts', 'Bottleneck', 'DebugBuild', 'Divergence', 'DoublePrecision', 'IdleTensorPipe', 'LeadingStall',
    'LocalMemory', 'LowOccupancy', 'ReplayedAccess', 'SmallGrid', 'TailWave', 'UncoalescedAccess', 'UnusedTensorCores')
  ELSE identifier IN ('OccupancyFell', 'RegistersRose', 'SpillAppeared') END;

-- What a rule said about a whole run. It belongs to the run's first report, so that it is merged with that. A rule
-- that had nothing to say has one row, without a type.
CREATE TABLE _run_findings (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  rule_id   INTEGER NOT NULL REFERENCES _rules,
  position  INTEGER NOT NULL,
  status    TEXT NOT NULL,  -- 'done' or 'failed'
  type      TEXT,
  title     TEXT,
  message   TEXT,
  speedup   REAL,
  PRIMARY KEY (report_id, rule_id, position)
) WITHOUT ROWID;
