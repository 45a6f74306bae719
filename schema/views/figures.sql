-- The usual figures of each launch, under names that hold for every GPU and input format. Each is NULL where the
-- profiler did not collect it. Occupancy and utilisation are in percent of the most that the GPU can do.
CREATE VIEW launch_figures AS
SELECT
  a.action_id,    -- The launch.
  a.run_id,       -- Its run.
  a.kernel_id,    -- Its kernel.
  a.name,         -- The function name.
  a.device,       -- The GPU's name.
  a.duration_ns,  -- How long it took.
  CAST((SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'launch__registers_per_thread') AS INTEGER)
    AS registers,  -- For each thread.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sm__maximum_warps_per_active_cycle_pct')
    AS theoretical_occupancy,  -- The warps that its registers, shared memory and block allow on a multiprocessor.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sm__warps_active.avg.pct_of_peak_sustained_active')
    AS occupancy,  -- The warps that were there, on average.
  CAST(coalesce(
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sass__inst_executed_register_spilling'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'derived__local_spilling_requests'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sass__inst_executed_local_stores'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'smsp__sass_inst_executed_op_local_st.sum'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'smsp__inst_executed_op_local_st.sum'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'l1tex__t_requests_pipe_lsu_mem_local_op_st.sum')) AS INTEGER)
    AS spills,  -- Executed instructions that spill registers. Where the report does not tell those apart, all stores to local memory, which also holds arrays on the stack.
  coalesce(
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'dram__throughput.avg.pct_of_peak_sustained_elapsed'))
    AS dram_utilization,  -- Of device memory.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'lts__throughput.avg.pct_of_peak_sustained_elapsed')
    AS l2_utilization,  -- Of the L2 cache.
  coalesce(
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed'),
    (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_elapsed'))
    AS tensor_utilization,  -- Of the tensor pipe.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'sm__throughput.avg.pct_of_peak_sustained_elapsed')
    AS sm_utilization,  -- Of the busiest unit of the multiprocessors.
  (SELECT f.title FROM rule_results x CROSS JOIN findings f USING (result_id)
   WHERE x.action_id = a.action_id AND x.rule = 'Bottleneck' AND x.author = 'profdb' AND x.status = 'done')
    AS bottleneck  -- `Memory bound`, `Compute bound` or `Latency bound`. Other programs and SQL rules see it only after `profdb rules run`.
FROM actions a;
