#pragma once

#include <map>
#include <memory>
#include <vector>

#include "gpu/operator.h"
#include "ingest/open_ranges.h"
#include "ingest/pytorch/sorted_events.h"

namespace profdb::ingest::pytorch {

/// Keeps the inputs of operators and the fields of collectives, each distinct one once. The events are sorted
/// with only a number for them.
class EventDetails {
 public:
  /// Empty for an event that has none.
  TraceEvent::Number add(EventKind kind, const TraceEvent& event);

  bool has_lost_inputs() const { return operators_.is_full(); }

  // These two take the sorted events.
  /// Null for a range that is no operator.
  std::shared_ptr<const gpu::Operator> enter_range(const TraceEvent& event);
  /// What a kernel's own fields say, or else those of the operator that launched it. Null for neither.
  std::shared_ptr<const gpu::Collective> collective_of(const TraceEvent& kernel, std::int64_t launch_time_ns);

 private:
  using Details = std::pair<std::shared_ptr<const gpu::Operator>, std::shared_ptr<const gpu::Collective>>;
  struct OpenOperator {
    std::int64_t end = 0;
    std::shared_ptr<const gpu::Collective> collective;
  };

  std::vector<OpenOperator>& open_at(const TraceEvent& event, std::int64_t time);

  gpu::OperatorTable operators_;
  std::map<gpu::Collective, std::shared_ptr<const gpu::Collective>> collectives_;
  std::map<Details, std::int64_t> numbers_;
  std::vector<const Details*> details_;
  std::map<OpenRanges::Thread, std::vector<OpenOperator>>
      open_;  ///< A collective, and the operators inside it.
};

}  // namespace profdb::ingest::pytorch
