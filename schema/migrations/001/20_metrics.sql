-- Metric values and their instances.
--
-- SQLite has neither NaN nor unsigned integers, so each value has a kind (profdb::ValueKind): 0 none,
-- 2 string, 3 float, 4 double, 5 uint32, 6 uint64. NULL of kind 3 or 4 is NaN; a negative integer is the
-- bit pattern of one past 2^63. The value columns have no type, which keeps '007', 3.0 and -0.0 as they are.

CREATE TABLE _metric_names (
  metric_id INTEGER PRIMARY KEY,
  name      TEXT NOT NULL,
  unit      TEXT NOT NULL,
  type      TEXT NOT NULL,
  subtype   TEXT,
  rollup    TEXT,
  UNIQUE (name, unit)
);

-- An action has two sets of values: its own, and those that repeat in every launch (the device's attributes,
-- and the lists of names in group: and breakdown: metrics). Only the second kind has a digest, and is shared.
CREATE TABLE _value_sets (
  value_set_id INTEGER PRIMARY KEY,
  digest       BLOB
);
CREATE UNIQUE INDEX _value_sets_by_digest ON _value_sets (digest) WHERE digest IS NOT NULL;

CREATE TABLE _values (
  value_set_id INTEGER NOT NULL REFERENCES _value_sets ON DELETE CASCADE,
  metric_id    INTEGER NOT NULL REFERENCES _metric_names,
  kind         INTEGER NOT NULL,
  value,
  PRIMARY KEY (value_set_id, metric_id)
) WITHOUT ROWID;

-- All instances of one metric, as one JSON array: see db/packed_values.h. With a rowid, the long arrays
-- stay out of the index that finds them.
CREATE TABLE _instances (
  value_set_id INTEGER NOT NULL REFERENCES _value_sets ON DELETE CASCADE,
  metric_id    INTEGER NOT NULL REFERENCES _metric_names,
  count        INTEGER NOT NULL,
  id_list_id   INTEGER REFERENCES _id_lists,
  kinds        TEXT NOT NULL,
  json         TEXT NOT NULL,
  PRIMARY KEY (value_set_id, metric_id)
);

-- Most instanced metrics of an action have the same correlation IDs: its instruction addresses.
CREATE TABLE _id_lists (
  id_list_id INTEGER PRIMARY KEY,
  digest     BLOB NOT NULL UNIQUE
);

CREATE TABLE _correlation_ids (
  id_list_id INTEGER NOT NULL REFERENCES _id_lists ON DELETE CASCADE,
  idx        INTEGER NOT NULL,
  kind       INTEGER NOT NULL,
  value,
  PRIMARY KEY (id_list_id, idx)
) WITHOUT ROWID;
