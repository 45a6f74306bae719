#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "ingest/pytorch/trace_parser.h"

namespace profdb::ingest::pytorch {

/// The first three happen on a thread of the host, and the others on a GPU.
enum class EventKind : std::uint8_t { Annotation, Operator, Call, Kernel, Copy, Memset };

/// Empty for the categories that profdb does not keep, such as Python's own calls.
std::optional<EventKind> kind_of(const TraceEvent& event);

/// A trace lists its events in no useful order, and can be larger than memory. So they are sorted in a
/// temporary SQLite file.
class SortedEvents {
 public:
  SortedEvents();

  /// The event must have a start.
  void add(EventKind kind, const TraceEvent& event);

  struct Counts {
    std::int64_t on_host = 0;
    std::int64_t on_gpu = 0;
  };
  /// After the last add(). A start of 0 stands for a lost time, unless the other events begin near 0 too.
  Counts remove_false_zeros();

  std::int64_t count() const { return count_; }
  std::int64_t first_start_ns() const { return first_start_ns_; }

  /// Gives the events in the order in which the host began them: outer ranges before inner ones, and work on
  /// a GPU right after the call that launched it. Such work gets the `pid` and `tid` of that call, or none if
  /// the call was not traced.
  void for_each(const std::function<void(EventKind, const TraceEvent&, std::int64_t host_time_ns)>& visit);

 private:
  db::Connection db_{{}, db::OpenMode::Create};
  std::optional<db::Transaction> filling_;
  /// Kernels' names run to kilobytes, and few differ, so they stay out of the sort.
  std::map<std::string, std::int64_t> name_ids_;
  std::vector<const std::string*> names_;
  std::int64_t count_ = 0;
  std::int64_t first_start_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t first_after_zero_ns_ = std::numeric_limits<std::int64_t>::max();
  std::size_t name_bytes_ = 0;
};

}  // namespace profdb::ingest::pytorch
