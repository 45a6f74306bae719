// With `with_stack`, a trace has an event for each call of a Python function, and for each module:
//
//   transformers/models/bert/modeling_bert.py(364): forward
//   nn.Module: Linear_7

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/text_map.h"
#include "gpu/operator.h"
#include "ingest/open_ranges.h"
#include "ingest/pytorch/trace_parser.h"

namespace profdb::ingest::pytorch {

inline OpenRanges::Thread thread_of(const TraceEvent& event) {
  return {event.pid.value_or(0), event.tid.value_or(0)};
}

/// A source file's path from its package on. It never has a home folder, or the folder of a checkout.
std::string path_in_package(std::string_view path);

/// Follows the modules and the user's functions that are open on each thread. Times must not go back.
class PythonStacks {
 public:
  /// A number for the name of such an event. Empty for PyTorch's own functions, and for those without a file.
  std::optional<std::int64_t> frame_of(std::string_view name);

  void enter(const TraceEvent& event, std::int64_t frame);

  /// The code that called an operator; null if unknown. One of the backward pass has that of its forward one.
  std::shared_ptr<const gpu::CallSite> enter_operator(const TraceEvent& event);

  /// Likewise for a call to CUDA that Python made without an operator, as for a Triton kernel. Else null.
  std::shared_ptr<const gpu::CallSite> site_of_call(const TraceEvent& event);

 private:
  static constexpr std::int64_t kNoFrame = -1;

  struct Place {
    std::int64_t module = kNoFrame;  ///< In modules_.
    std::int64_t frame = kNoFrame;   ///< In frames_.
    auto operator<=>(const Place&) const = default;
  };
  struct Entry {
    std::int64_t end = 0;
    Place place;
    bool is_borrowed = false;  ///< From the forward pass.
  };

  /// Without what has ended by the event's start.
  std::vector<Entry>& stack_of(const TraceEvent& event);
  std::shared_ptr<const gpu::CallSite> site_at(Place place);

  TextMap<std::optional<std::int64_t>> frame_numbers_;
  std::vector<gpu::CallSite> frames_;  ///< Each has a module's own name, or a function.
  std::vector<std::string> modules_;   ///< Whole paths.
  std::map<Place, std::int64_t> inner_modules_;
  std::map<Place, std::shared_ptr<const gpu::CallSite>> sites_;
  std::map<OpenRanges::Thread, std::vector<Entry>> stacks_;
  std::map<OpenRanges::Thread, std::int64_t> operator_ends_;  ///< The latest so far.
  std::unordered_map<std::int64_t, Place> forward_;           ///< By sequence number.
};

}  // namespace profdb::ingest::pytorch
