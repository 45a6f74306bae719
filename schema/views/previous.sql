-- The kernels of each run.
CREATE VIEW _run_kernels AS
SELECT r.run_id, k.* FROM _reports r CROSS JOIN _report_kernels k ON k.report_id = r.report_id;

-- Equal for the launches of a report that db::LaunchConfiguration does not tell apart.
CREATE VIEW _launch_keys AS
SELECT a.action_id, r.run_id, a.report_id, a.idx,
  printf('%d %d %d %d %d %d %d %d %x %d %d %d', kernel_id, device_id, grid_x, grid_y, grid_z, block_x, block_y, block_z,
    code_hash,
    (SELECT value FROM _values WHERE value_set_id = a.value_set_id
       AND metric_id IN (SELECT metric_id FROM _metric_names WHERE name = 'launch__registers_per_thread')),
    (SELECT value FROM _values WHERE value_set_id = a.value_set_id
       AND metric_id IN (SELECT metric_id FROM _metric_names WHERE name = 'launch__shared_mem_per_block_dynamic')),
    CASE WHEN workload NOT BETWEEN 1 AND 3 OR (SELECT has_timeline FROM _formats f WHERE f.format = r.format) THEN 0
      ELSE coalesce(nvtx_state_id, -1 - idx) END) AS launch_key
FROM _actions a JOIN _reports r ON r.report_id = a.report_id;

-- What to compare each action with: a launch in the latest earlier run that has its kernel on the same GPU model. Runs
-- of the same branch come first. Kernels are paired as `compare` pairs them, and a new launch shape takes another shape
-- of its kernel. A kernel that is new, or cannot be told from others, has no row. Only profdb itself applies aliases.
CREATE VIEW previous_actions AS
SELECT
  a.action_id,                  -- The action.
  a.run_id,                     -- Its run.
  p.previous_action_id,         -- The earlier launch: of those in its shape, the one with the median duration.
  p.previous_run_id,            -- The run of that launch.
  earlier.name AS previous_run  -- Its name.
FROM _launch_keys a
CROSS JOIN profdb_pairs p ON p.run_id = +a.run_id AND p.report_id = +a.report_id AND p.launch_key = a.launch_key
CROSS JOIN _runs earlier ON earlier.run_id = p.previous_run_id
WHERE p.previous_action_id IS NOT NULL;

-- Of the rows of `previous_actions`, one for each kernel of a report in each launch shape and number of registers. For a
-- long trace, this is far quicker to read.
CREATE VIEW previous_setups AS
SELECT
  a.action_id,                  -- The first such launch.
  p.run_id,                     -- Its run.
  p.previous_action_id,         -- The earlier launch.
  p.previous_run_id,            -- The run of that launch.
  earlier.name AS previous_run  -- Its name.
FROM profdb_pairs p
CROSS JOIN _actions a ON a.report_id = p.report_id AND a.idx = p.first_idx
CROSS JOIN _runs earlier ON earlier.run_id = p.previous_run_id
WHERE p.previous_action_id IS NOT NULL;
