-- Metric descriptions that the user imported from their own `ncu --query-metrics`. They belong to no run.

CREATE TABLE _metric_descriptions (
  name        TEXT NOT NULL PRIMARY KEY,  -- usually a base name, without rollup and submetric
  description TEXT NOT NULL
) WITHOUT ROWID;
