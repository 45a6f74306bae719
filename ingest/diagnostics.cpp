#include "ingest/diagnostics.h"

namespace profdb::ingest {

void Diagnostics::add(std::string_view code, std::string_view message, std::int64_t count) {
  static constexpr std::size_t kMessagesPerCode = 20;
  auto& messages = counts_[std::string(code)];
  const bool has_room = messages.size() < kMessagesPerCode || messages.contains(message);
  messages[std::string(has_room ? message : "there are more faults of this kind")] += count;
}

void Diagnostics::add_untimed_work(std::int64_t count) {
  add("no_timestamps",
      "the profiler could not time a launch or copy, so it has no duration and totals lack it", count);
}

void Diagnostics::send_to(RecordSink& sink) const {
  for (const auto& [code, messages] : counts_) {
    for (const auto& [message, count] : messages) sink.add(db::Diagnostic{code, message, count}, 1);
  }
}

}  // namespace profdb::ingest
