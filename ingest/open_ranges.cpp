#include "ingest/open_ranges.h"

#include <algorithm>
#include <utility>

namespace profdb::ingest {

std::vector<OpenRanges::Range>& OpenRanges::still_open(Thread thread, bool push_pop, std::int64_t time) {
  std::vector<Range>& ranges = push_pop ? by_thread_[thread] : by_process_[thread.process];
  // Each domain has a stack of its own, so the range that has ended need not be the last.
  std::erase_if(ranges, [&](const Range& range) { return range.end && *range.end <= time; });
  return ranges;
}

std::optional<std::int64_t> OpenRanges::open(Thread thread, std::int64_t time, Range range) {
  std::vector<Range>& ranges = still_open(thread, range.push_pop, time);
  std::size_t name_bytes = range.attributes.name.size();
  for (const Range& open : ranges) name_bytes += open.attributes.name.size();
  if (ranges.size() >= kMaxOpen || name_bytes > kMaxNameBytes) return std::nullopt;
  const std::int64_t depth = std::ranges::count(ranges, range.domain, &Range::domain);
  ranges.push_back(std::move(range));
  return depth;
}

std::vector<db::NvtxDomain> OpenRanges::state_of(Thread thread, std::int64_t time) {
  std::vector<db::NvtxDomain> domains;
  for (const bool push_pop : {true, false}) {
    for (const Range& range : still_open(thread, push_pop, time)) {
      const auto handle = static_cast<std::uint64_t>(range.domain);
      auto domain = std::ranges::find(domains, handle, &db::NvtxDomain::handle);
      if (domain == domains.end())
        domain = domains.insert(domain, {.handle = handle, .name = range.domain_name});
      (push_pop ? domain->push_pop : domain->start_end).push_back(range.attributes);
    }
  }
  return domains;
}

}  // namespace profdb::ingest
