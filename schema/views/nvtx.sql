-- The NVTX ranges that were open when each action was launched.
CREATE VIEW nvtx_ranges AS
SELECT
  a.action_id,       -- The action.
  d.name AS domain,  -- The range's domain: `<default domain>` unless the program created one.
  CASE WHEN r.is_push_pop THEN 'push_pop' ELSE 'start_end' END
    AS kind,         -- `push_pop` or `start_end`.
  r.depth,           -- Its place on the stack, 0 at the bottom; for start/end ranges, just its position.
  r.name,            -- Its name.
  CASE WHEN r.payload_type = 1 AND r.payload < 0
    THEN ((r.payload >> 32) & 4294967295) * 4294967296.0 + (r.payload & 4294967295) ELSE r.payload END
    AS payload,      -- A number, JSON text, or NULL.
  r.category,        -- Its category, or NULL without attributes.
  r.color,           -- Its ARGB colour, likewise.
  r.message          -- Its message, likewise.
FROM _actions a
JOIN _nvtx_ranges r ON r.nvtx_state_id = a.nvtx_state_id
JOIN _nvtx_domains d ON d.nvtx_state_id = r.nvtx_state_id AND d.domain_idx = r.domain_idx;
