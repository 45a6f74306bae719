-- What each metric measures, once `profdb catalogue import` has read that from your own Nsight Compute.
CREATE VIEW metric_descriptions AS
SELECT
  name,        -- A base name such as `dram__bytes_read`: a metric's name up to its first dot.
  description  -- A line of text.
FROM _metric_descriptions;
