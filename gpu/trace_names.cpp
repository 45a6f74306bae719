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

bool is_communication(std::string_view name, std::string_view demangled_name) {
  static const RE2 function(
      "(?i)^(nccl|rccl|msccl|nvshmem)|all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|cross_device_"
      "reduce|A2A(Dispatch|Combine)");
  // Inductor names a kernel after all the operators around it.
  if (name.starts_with("triton_")) return false;
  static const RE2 library(R"(^(void )?(nccl|mscclpp|deep_ep)\w*::)");
  return RE2::PartialMatch(std::string(name), function) ||
         RE2::PartialMatch(std::string(demangled_name), library);
}

bool waits_for_gpu(std::string_view function) {
  if (contains(function, "Synchronize")) return true;
  return !contains(function, "Async") && !contains(function, "Graph") &&
         (contains(function, "Memcpy") || contains(function, "Free"));
}

bool may_start_work(std::string_view function) {
  static const RE2 only_asks_or_orders(
      "Get|Query|Event|Synchronize|Is[A-Z]|Peek|SetDevice|Ctx|Occupancy|Configuration|Attribute");
  return !RE2::PartialMatch(std::string(function), only_asks_or_orders);
}

}  // namespace profdb::gpu
