-- Who made a GPU, and how many of its threads run in step. Both become part of a device's digest, which
-- db::renew_digests() sees to.
ALTER TABLE _devices ADD COLUMN vendor TEXT;
ALTER TABLE _devices ADD COLUMN warp_size INTEGER;

CREATE TEMP TABLE device_uses AS SELECT DISTINCT device_id, report_id, shared_set_id FROM _actions;
CREATE INDEX temp.device_uses_by_device ON device_uses (device_id);

-- NVIDIA's profilers know only its own GPUs. A PyTorch trace may not name its GPU, but its calls tell the vendor.
-- A device without a name can have served the traces of both vendors, and then has none.
UPDATE _devices SET vendor = CASE WHEN name GLOB 'AMD*' THEN 'AMD' WHEN name GLOB 'NVIDIA*' THEN 'NVIDIA' ELSE (
  SELECT CASE WHEN min(maker) = max(maker) THEN min(maker) END FROM (
    SELECT CASE WHEN r.format <> 'pytorch-trace' THEN 'NVIDIA' ELSE (
      SELECT CASE WHEN n.name GLOB 'hip*' THEN 'AMD' ELSE 'NVIDIA' END
      FROM _api_calls c CROSS JOIN _api_names n USING (api_name_id)
      WHERE c.report_id = r.report_id AND (n.name GLOB 'hip*' OR n.name GLOB 'cu*')) END AS maker
    FROM device_uses u CROSS JOIN _reports r USING (report_id) WHERE u.device_id = _devices.device_id)) END;

-- Only Nsight Compute's own attribute was stored. The other devices get their vendor's usual size.
UPDATE _devices SET warp_size = coalesce(
  (SELECT CAST(v.value AS INTEGER) FROM device_uses u CROSS JOIN _metric_names n
   CROSS JOIN _values v ON v.value_set_id = u.shared_set_id AND v.metric_id = n.metric_id
   WHERE u.device_id = _devices.device_id AND n.name = 'device__attribute_warp_size' AND v.kind > 2
     AND v.value BETWEEN 1 AND 1024),
  CASE WHEN vendor = 'NVIDIA' THEN 32
    WHEN vendor = 'AMD' THEN CASE WHEN CAST(compute_capability AS INTEGER) >= 10 THEN 32 ELSE 64 END END);

DROP TABLE device_uses;
