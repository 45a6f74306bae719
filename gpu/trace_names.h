#pragma once

// What the names in a trace say about its ranges, kernels and calls.

#include <string>
#include <string_view>

namespace profdb::gpu {

/// A range's name with N for each number that counts something: "Step 30" and "step30" become "Step N" and
/// "stepN". Digits that are part of a word stay, as in "conv2d" and "fp16".
std::string fold_numbers(std::string_view name);

/// Whether a folded name says that its range is one pass of a program's main loop: "ProfilerStep#N".
bool names_a_step(std::string_view folded_name);

/// For a range with which vLLM or SGLang marks one pass of its model: "prefill step", "decode step" or
/// "mixed step", which has both. Empty for any other range.
std::string_view serving_step(std::string_view range_name);
bool is_serving_phase(std::string_view step_name);

/// Whether the name of a kernel or operator says that it exchanges data between GPUs, as NCCL does. A trace's
/// own evidence comes first.
bool names_communication(std::string_view name, std::string_view demangled_name);

/// Whether a kernel multiplies FP32 matrices on tensor cores.
bool names_tf32(std::string_view demangled_name);

/// Whether a CUDA function returns only after the GPU has finished earlier work.
bool waits_for_gpu(std::string_view function);

/// False for the CUDA functions that are known never to start a kernel, graph, copy or memset.
bool may_start_work(std::string_view function);

}  // namespace profdb::gpu
