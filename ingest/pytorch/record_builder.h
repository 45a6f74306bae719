#pragma once

#include <cstdint>
#include <optional>

#include "db/store/writer/records.h"
#include "ingest/diagnostics.h"
#include "ingest/open_ranges.h"
#include "ingest/pytorch/sorted_events.h"

namespace profdb::ingest::pytorch {

/// Turns the events of SortedEvents into records. Annotations and operators become push/pop ranges of the
/// default NVTX domain, as they do when PyTorch is traced by Nsight Systems.
class RecordBuilder {
 public:
  /// Times are counted from `origin_ns`.
  RecordBuilder(const TraceFacts& facts, std::int64_t origin_ns, Diagnostics& diagnostics)
      : facts_(facts), origin_ns_(origin_ns), diagnostics_(diagnostics) {}

  db::Record build(EventKind kind, const TraceEvent& event, std::int64_t host_time_ns);

 private:
  db::Event range(const TraceEvent& event, bool is_operator);
  db::Action kernel(const TraceEvent& event, std::int64_t launch_time_ns);
  std::shared_ptr<const db::Device> device(std::int64_t ordinal);
  db::Transfer transfer(const TraceEvent& event, bool is_memset) const;
  std::int64_t start_of(const TraceEvent& event) const { return *event.start_ns - origin_ns_; }

  const TraceFacts& facts_;
  std::int64_t origin_ns_;
  Diagnostics& diagnostics_;
  OpenRanges open_;
  std::map<std::int64_t, std::shared_ptr<const db::Device>> devices_;
  std::optional<db::Process> process_;  ///< A trace is of one process, which its calls name.
};

}  // namespace profdb::ingest::pytorch
