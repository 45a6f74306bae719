#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "db/store/writer/digests.h"
#include "db/store/writer/records.h"

namespace profdb::ingest {

/// The NVTX ranges that are open as time advances. A push/pop range belongs to its thread, and a start/end
/// range to its whole process. Times must not go back from one call to the next.
class OpenRanges {
 public:
  /// For one thread's push/pop ranges, and for one process's others. A program that forgets to pop would
  /// otherwise make each launch's state larger than the last.
  static constexpr std::size_t kMaxOpen = 256;
  static constexpr std::size_t kMaxNameBytes = std::size_t{1} << 20;  ///< Of those ranges together.

  struct Thread {
    std::int64_t process = 0;
    std::int64_t id = 0;
    auto operator<=>(const Thread&) const = default;
  };

  struct Range {
    bool push_pop = true;
    std::optional<std::int64_t> end;
    std::int64_t domain = 0;
    std::string domain_name;
    db::NvtxRange attributes;
    std::optional<Digest> digest;  ///< Made when a launch first needs it.
  };

  /// Returns how many ranges of its kind and domain are around it, or nothing if it is past the limit.
  std::optional<std::int64_t> open(Thread thread, std::int64_t time, Range range);
  /// Equal states mostly share one object.
  std::shared_ptr<const db::NvtxState> state_of(Thread thread, std::int64_t time);

 private:
  std::vector<Range>& still_open(Thread thread, bool push_pop, std::int64_t time);

  std::map<Thread, std::vector<Range>> by_thread_;
  std::map<std::int64_t, std::vector<Range>> by_process_;
  std::unordered_map<Digest, std::shared_ptr<const db::NvtxState>, DigestHash>
      states_;  ///< By their ranges' digests.
  std::size_t state_bytes_ = 0;
  std::string digests_;
  db::FieldBuffer key_;
};

}  // namespace profdb::ingest
