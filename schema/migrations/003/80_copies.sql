-- A memory copy is stored only in _transfers, and the view `events` shows it under this name. NULL for a memset.
ALTER TABLE _transfers ADD COLUMN event_name_id INTEGER REFERENCES _event_names;

UPDATE _transfers SET event_name_id = (
  SELECT event_name_id FROM _event_names WHERE (namespace, name, kind) = ('CUDA', 'memcpy ' || direction, 'memcpy'));

DELETE FROM _events WHERE report_id IN (SELECT report_id FROM _transfers)
  AND event_name_id IN (SELECT event_name_id FROM _event_names WHERE kind = 'memcpy');
