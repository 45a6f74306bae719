-- The rows of _events, and the copies among _transfers. Each report is joined to one and then to the other: SQLite
-- would work out a UNION ALL for the whole database wherever a query joins it and aggregates.
CREATE VIEW _events_and_copies AS
SELECT
  r.run_id, r.report_id, e.thread_id, e.depth, e.namespace_id, e.frame,
  ifnull(e.event_name_id, t.event_name_id) AS event_name_id,
  ifnull(e.start_ns, t.start_ns) AS start_ns,
  ifnull(e.duration_ns, t.duration_ns) AS duration_ns,
  ifnull(e.process_id, t.process_id) AS process_id,
  CASE WHEN is_copy.value THEN ifnull(t.bytes, 0)
    WHEN e.value_type = 1 AND e.value < 0
    THEN ((e.value >> 32) & 4294967295) * 4294967296.0 + (e.value & 4294967295) ELSE e.value END AS value,
  CASE WHEN is_copy.value THEN printf('{"bytes":%d,"device":%d,"stream":%d}', t.bytes, t.device, t.stream_id)
    ELSE e.payload END AS payload
FROM _reports r
CROSS JOIN json_each('[0, 1]') is_copy
LEFT JOIN _events e ON e.report_id = CASE WHEN NOT is_copy.value THEN r.report_id END
LEFT JOIN _transfers t ON t.report_id = CASE WHEN is_copy.value THEN r.report_id END
WHERE ifnull(e.event_name_id, t.event_name_id) IS NOT NULL;

-- A row for each NVTX range or mark, memory copy, or measurement that a program recorded itself.
CREATE VIEW events AS
SELECT
  e.run_id,        -- The run.
  n.namespace,     -- The NVTX domain, or the namespace that the program chose.
  n.name,          -- The event's name.
  e.start_ns,      -- When it began, on its report's timeline. That of a recording is its host's monotonic clock.
  e.duration_ns,   -- How long it took; NULL for a mark, a value, or a range that never ended.
  e.value,         -- Its number, if it has one. NULL for NaN; the nearest REAL past 2^63.
  e.payload,       -- One JSON object keyed by entry name, or NULL.
  n.kind,          -- `push_pop`, `start_end`, `mark`, `memcpy`, `duration` or `value`.
  e.report_id,     -- The report or recording.
  (SELECT pid FROM _processes p WHERE p.process_id = e.process_id)
    AS pid,        -- The process.
  (SELECT host FROM _processes p WHERE p.process_id = e.process_id)
    AS host,       -- Its machine.
  e.thread_id,     -- The thread.
  e.depth,         -- For a push/pop range, its place on the stack, 0 at the bottom.
  e.namespace_id,  -- The id that the program gave with the namespace; for NVTX, the category, unless 0.
  e.frame          -- The frame that it was recorded in.
FROM _events_and_copies e
CROSS JOIN _event_names n ON n.event_name_id = e.event_name_id;

-- The names that a recorded program gave to its threads through NVTX.
CREATE VIEW thread_names AS
SELECT
  report_id,  -- The recording.
  pid,        -- The process.
  thread_id,  -- The thread, as in `events`.
  name        -- Its last name.
FROM _thread_names;

-- The names that a recorded program gave to its NVTX categories.
CREATE VIEW category_names AS
SELECT
  report_id,                 -- The recording.
  pid,                       -- The process.
  namespace,                 -- The domain.
  category AS namespace_id,  -- The category's number, as in `events`.
  name                       -- Its last name.
FROM _category_names;

-- The NVTX payload schemas and enums that a recorded program registered.
CREATE VIEW payload_schemas AS
SELECT
  schema_id,  -- The schema's id in this database.
  report_id,  -- The recording.
  pid,        -- The process that registered it. Processes that it forks use it too.
  namespace,  -- Its domain.
  nvtx_id,    -- Its id in that domain: chosen by the program if below 2^32, else assigned.
  name,       -- Its name, if it has one.
  CASE type WHEN 0 THEN 'enum' WHEN 1 THEN 'static' WHEN 2 THEN 'dynamic' WHEN 3 THEN 'union'
    ELSE 'union_with_selector' END
    AS type,  -- `static`, `dynamic`, `union`, `union_with_selector` or `enum`.
  flags,      -- NVTX's schema flags; NULL for an enum.
  size,       -- In bytes, as given or worked out; NULL for a dynamic schema.
  pack_align  -- The cap on its entries' alignment, if it has one.
FROM _payload_schemas;

-- The entries of each payload schema.
CREATE VIEW payload_entries AS
SELECT
  schema_id,    -- The schema.
  idx,          -- The entry's position, from 0.
  name,         -- Its name, if it has one: its key in `events.payload`.
  description,  -- Its description, if it has one.
  nvtx_type,    -- NVTX's number for its type; from 2^24 on, the `nvtx_id` of a schema or enum.
  type_name,    -- Such as `uint32`, or the name of that schema or enum, if it has one.
  flags,        -- NVTX's entry flags.
  detail,       -- A length, or the position of the entry that holds one or picks a union's member.
  byte_offset,  -- Where it starts, as given or worked out; NULL after an entry of variable length.
  size          -- In bytes; NULL if that varies.
FROM _payload_entries;

-- The values of each payload enum.
CREATE VIEW payload_enum_values AS
SELECT
  schema_id,  -- The enum, in `payload_schemas`.
  idx,        -- The value's position, from 0.
  name,       -- What `events.payload` shows for it.
  value,      -- Its 64 bits, as a signed number.
  is_flag     -- 1 if it combines with other values.
FROM _payload_enum_values;
