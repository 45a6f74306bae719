#include "ingest/open_ranges.h"

#include <algorithm>
#include <array>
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

std::shared_ptr<const db::NvtxState> OpenRanges::state_of(Thread thread, std::int64_t time) {
  constexpr std::size_t kMostStateBytes = 2 << 20;
  const std::array lists = {&still_open(thread, true, time), &still_open(thread, false, time)};
  digests_.clear();
  for (std::vector<Range>* ranges : lists) {
    for (Range& range : *ranges) {
      if (!range.digest) {
        db::hash_range(key_.clear().field(range.push_pop).field(range.domain).field(range.domain_name),
                       range.attributes);
        range.digest = key_.digest();
      }
      digests_ += range.digest->view();
    }
  }
  if (state_bytes_ > kMostStateBytes) {
    states_.clear();
    state_bytes_ = 0;
  }
  std::shared_ptr<const db::NvtxState>& known = states_[digest_of(digests_)];
  if (known) return known;

  std::vector<db::NvtxDomain> domains;
  for (const std::vector<Range>* ranges : lists) {
    for (const Range& range : *ranges) {
      const auto handle = static_cast<std::uint64_t>(range.domain);
      auto domain = std::ranges::find(domains, handle, &db::NvtxDomain::handle);
      if (domain == domains.end())
        domain = domains.insert(domain, {.handle = handle, .name = range.domain_name});
      (range.push_pop ? domain->push_pop : domain->start_end).push_back(range.attributes);
      const auto* json = std::get_if<std::string>(&range.attributes.payload);
      state_bytes_ += sizeof range + 2 * range.attributes.name.size() + (json != nullptr ? json->size() : 0);
    }
  }
  const Digest digest = db::digest_of_state(domains, key_);
  return known = std::make_shared<const db::NvtxState>(db::NvtxState{digest, std::move(domains)});
}

}  // namespace profdb::ingest
