#include "gpu/trace_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace profdb::gpu {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool ends_with_counter(std::string_view text) {
  static constexpr auto kCounters = std::to_array<std::string_view>(
      {"step", "iter", "iteration", "epoch", "batch", "frame", "loop", "cycle", "request", "chunk"});
  constexpr std::size_t kLongest = 9;
  const std::string end = to_lower(text.substr(text.size() - std::min(text.size(), kLongest)));
  return std::ranges::any_of(kCounters, [&](std::string_view word) { return end.ends_with(word); });
}

}  // namespace

std::string fold_numbers(std::string_view name) {
  std::string folded;
  folded.reserve(name.size());
  for (std::size_t at = 0; at < name.size();) {
    if (!is_digit(name[at])) {
      folded += name[at++];
      continue;
    }
    const bool is_address = name.substr(at).starts_with("0x");
    const std::size_t end =
        std::min(name.size(), is_address ? name.find_first_not_of("0123456789abcdefABCDEF", at + 2)
                                         : name.find_first_not_of("0123456789", at));
    const bool ends_word = at > 0 && is_letter(name[at - 1]) && !ends_with_counter(name.substr(0, at));
    const bool starts_word = end < name.size() && is_letter(name[end]);
    folded += ends_word || starts_word ? name.substr(at, end - at) : "N";
    at = end;
  }
  return folded;
}

bool names_a_step(std::string_view folded_name) {
  static const RE2 step(
      R"((?:(?:^|[^A-Za-z])(?i:(?:time)?step|iter|iteration|batch|frame)|[a-z](?:Step|Iteration|Batch|Frame))(?:\W*$|[\W_]*N(?:$|[\W_])))");
  static const RE2 part_of_a_step("(?i)optim|schedul|scaler|load|fetch");
  const std::string name(folded_name);
  return RE2::PartialMatch(name, step) && !RE2::PartialMatch(name, part_of_a_step);
}

std::string_view serving_step(std::string_view range_name) {
  if (!range_name.starts_with("execute_") && !range_name.starts_with("step[")) return {};
  // vLLM counts the requests of each phase: execute_context_1(512)_generation_31(31), execute_new_1_cached_31
  static const RE2 vllm(R"(execute_(?:\d+_)?(?:context|new)_(.*)_(?:generation|cached)_(.*))");
  static const RE2 sglang(R"(step\[([A-Z_]+).*)");  // step[DECODE bs=8]
  const re2::StringPiece name(range_name.data(), range_name.size());
  std::string first;
  std::string second;
  bool prefills = false;
  bool decodes = false;
  if (RE2::FullMatch(name, vllm, &first, &second)) {
    prefills = first.find_first_of("123456789") != std::string::npos;
    decodes = second.find_first_of("123456789") != std::string::npos;
  } else if (RE2::FullMatch(name, sglang, &first)) {
    prefills = first == "EXTEND" || first == "MIXED" || contains(first, "PREFILL");
    decodes = first == "DECODE" || first == "MIXED" || first == "TARGET_VERIFY";
  }
  return prefills && decodes ? "mixed step" : prefills ? "prefill step" : decodes ? "decode step" : "";
}

bool is_serving_phase(std::string_view step_name) {
  return step_name == "prefill step" || step_name == "decode step" || step_name == "mixed step";
}

bool names_communication(std::string_view name, std::string_view demangled_name) {
  // "all" must begin a word, as it does not in "small_reduce".
  static const RE2 function(
      "((^|[^a-zA-Z])a|A)(?i:ll_?(reduce|gather|to_?all))|(?i:^(nccl|rccl|msccl|nvshmem|rocshmem|oneccl|k?"
      "userbuffers)|"
      "reduce_?scatter|cross_device_reduce|(A2A|^Ep)(Dispatch|Combine))");
  static const RE2 library(
      R"(^(void )?((nccl|mscclpp|deep_ep|hybrid_ep|quickreduce|uccl|ccl)\w*|dpsk::ep|mori::(moe|shmem))::)");
  // Inductor names a kernel after all the operators around it.
  if (name.starts_with("triton_")) return false;
  return RE2::PartialMatch(std::string(name), function) ||
         RE2::PartialMatch(std::string(demangled_name), library);
}

bool names_tf32(std::string_view demangled_name) {
  return contains(demangled_name, "tf32") || contains(demangled_name, "tensorop_s1688") ||
         contains(demangled_name, "_MX_");  // AMD's libraries
}

bool waits_for_gpu(std::string_view function) {
  if (contains(function, "Synchronize") || function == "urEventWait" || function == "urQueueFinish")
    return true;
  return !contains(function, "Async") && !contains(function, "Graph") && !contains(function, "Enqueue") &&
         (contains(function, "Memcpy") || contains(function, "Free"));
}

bool may_start_work(std::string_view function) {
  static const RE2 only_asks_or_orders(
      "Get|Query|Event|Synchronize|Is[A-Z]|Peek|SetDevice|Ctx|Occupancy|Configuration|Attribute");
  return !RE2::PartialMatch(std::string(function), only_asks_or_orders);
}

}  // namespace profdb::gpu
