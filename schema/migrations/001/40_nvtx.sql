-- The NVTX ranges that were open when an action was launched. Equal states are stored once.

CREATE TABLE _nvtx_states (
  nvtx_state_id INTEGER PRIMARY KEY,
  digest        BLOB NOT NULL UNIQUE
);

CREATE TABLE _nvtx_domains (
  nvtx_state_id INTEGER NOT NULL REFERENCES _nvtx_states ON DELETE CASCADE,
  domain_idx    INTEGER NOT NULL,  -- position in the state
  handle        INTEGER NOT NULL,  -- the profiler's id for the domain, as a bit pattern
  name          TEXT NOT NULL,
  PRIMARY KEY (nvtx_state_id, domain_idx)
) WITHOUT ROWID;

CREATE TABLE _nvtx_ranges (
  nvtx_state_id  INTEGER NOT NULL REFERENCES _nvtx_states ON DELETE CASCADE,
  domain_idx     INTEGER NOT NULL,
  is_push_pop    INTEGER NOT NULL,
  depth          INTEGER NOT NULL,  -- from 0: the bottom of the stack, or the first start/end range
  name           TEXT NOT NULL,
  has_attributes INTEGER NOT NULL,
  category       INTEGER,
  color          INTEGER,
  message        TEXT,
  payload_type   INTEGER NOT NULL,  -- db::NvtxPayloadType
  payload,                          -- like a metric value: NULL for NaN, uint64 as its bit pattern
  PRIMARY KEY (nvtx_state_id, domain_idx, is_push_pop, depth)
) WITHOUT ROWID;
