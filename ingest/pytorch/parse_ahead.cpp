#include "ingest/pytorch/parse_ahead.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "profdb/error.h"

namespace profdb::ingest::pytorch {
namespace {

#ifdef PROFDB_FUZZING
constexpr std::size_t kStretchBytes = 512;  // so that short inputs have stretches too
#else
constexpr std::size_t kStretchBytes = 512 << 10;
#endif

std::unique_ptr<ParseAhead::Stretch> parse_stretch(std::string json) {
  auto stretch = std::make_unique<ParseAhead::Stretch>();
  stretch->json = std::move(json);
  stretch->complete_events.reserve(stretch->json.size() / 256);
  const char* text = stretch->json.c_str();
  try {
    for (std::size_t at = 0;; ++at) {
      const ParsedValue& value = stretch->parser.parse(text + at, Part::Events);
      if (value.error != nullptr) break;
      if (value.is_complete_event) stretch->complete_events.push_back(value.event);
      stretch->length = at + value.end;
      at = stretch->length + std::strspn(text + stretch->length, " \t\r\n");
      if (text[at] != ',') break;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the reader meets it again, in its place
  }
  return stretch;
}

}  // namespace

void ParseAhead::start_one(TraceFile& file) {
  static const RE2 kBetweenEvents(R"(\}\s*,\s*\{)", RE2::Latin1);
  const std::size_t start = next_offset_ - file.offset();
  while (file.ahead().size() < start + 2 * kStretchBytes && file.read_more()) {
  }
  const std::string_view text = file.ahead().substr(std::min(start, file.ahead().size()), 2 * kStretchBytes);
  re2::StringPiece between;
  if (text.size() <= kStretchBytes || !kBetweenEvents.Match({text.data(), text.size()}, kStretchBytes,
                                                            text.size(), RE2::UNANCHORED, &between, 1)) {
    next_offset_ += 2 * kStretchBytes;
    return;
  }
  const std::size_t length = between.data() + 1 - text.data();
  started_.emplace_back(next_offset_, std::async(parse_stretch, std::string(text.substr(0, length))));
  next_offset_ += length + between.size() - 2;
}

std::unique_ptr<ParseAhead::Stretch> ParseAhead::take(TraceFile& file) {
  static const std::size_t kBytesAhead =
      (std::clamp(std::thread::hardware_concurrency(), 1U, 4U) + 1) * kStretchBytes;
  while (!started_.empty() && started_.front().first < file.offset()) started_.pop_front();
  next_offset_ = std::max(next_offset_, file.offset());
  while (next_offset_ < file.offset() + kBytesAhead) start_one(file);
  if (started_.empty() || started_.front().first != file.offset()) return nullptr;
  std::unique_ptr<Stretch> stretch = started_.front().second.get();
  started_.pop_front();
  return stretch->length > 0 ? std::move(stretch) : nullptr;
}

}  // namespace profdb::ingest::pytorch
