-- Each kernel of compiled code, for each architecture. For `--metric`, `registers` is `launch__registers_per_thread`,
-- `shared_bytes` is `launch__shared_mem_per_block_static`, and the columns after `registers` otherwise begin with
-- `code__`.
CREATE VIEW compiled_kernels AS
SELECT
  a.action_id,       -- The kernel's code, in `actions`.
  a.run_id,          -- Its run.
  a.run_name,        -- The name of its run.
  a.name,            -- The function name.
  a.demangled_name,  -- The whole signature.
  a.device AS architecture,  -- Such as `sm_86`. Code for `sm_90a` counts as `sm_90`.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'launch__registers_per_thread')
    AS registers,  -- For each thread.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__stack_bytes')
    AS stack_bytes,  -- For each thread: its spills and arrays, and those of the functions that it calls.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__local_bytes')
    AS local_bytes,  -- For each thread: local memory outside the stack.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'launch__shared_mem_per_block_static')
    AS shared_bytes,  -- Static, for each block, without what the driver reserves.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__constant_bytes')
    AS constant_bytes,  -- Its parameters and literals.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__module_constant_bytes')
    AS module_constant_bytes,  -- The `__constant__` variables of its file.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__launch_bound')
    AS launch_bound,  -- The most threads of a block, where it declares that.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__occupancy')
    AS occupancy,  -- In percent: what its registers and static shared memory allow, for blocks of `launch_bound` threads, else 256.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__spill_bytes')
    AS spill_bytes,  -- Spill stores and loads, which only a log of ptxas has.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__instructions')
    AS instructions,  -- With the functions that it calls. This and the rest need `nvdisasm`.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__local_loads')
    AS local_loads,  -- Instructions that load from local memory.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__local_stores')
    AS local_stores,  -- Those that store there.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__local_traffic_bytes')
    AS local_traffic_bytes,  -- What those loads and stores move, if each runs once.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__fp64_instructions')
    AS fp64_instructions,  -- Arithmetic on doubles, and conversions to and from them.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__tensor_instructions')
    AS tensor_instructions,  -- Matrix instructions.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__sass_hash')
    AS sass_hash,  -- Of its instructions, without register numbers and addresses.
  (SELECT value FROM metrics m WHERE m.action_id = a.action_id AND m.name = 'code__source')
    AS source  -- The file and line where it begins. Needs `nvcc -lineinfo`.
FROM actions a WHERE a.workload = 'compiled';

-- The opcodes in the code of each compiled kernel.
CREATE VIEW compiled_opcodes AS
SELECT
  m.action_id,      -- The kernel's code.
  e.key AS opcode,  -- Such as `FFMA`.
  e.value AS count  -- How often it stands there, which is not how often it runs.
FROM metrics m JOIN json_each(m.value) e WHERE m.name = 'code__opcodes';
