#include "ingest/printed/profiler_messages.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "ingest/printed/lines.h"

namespace profdb::ingest {
namespace {

constexpr std::size_t kQuotedErrors = 3;
constexpr std::size_t kLongestMessage = 1000;

}  // namespace

bool is_profiler_message(std::string_view line) {
  return line.starts_with("==PROF==") || line.starts_with("==WARNING==") || line.starts_with("==ERROR==");
}

bool ProfilerMessages::take(std::string_view line) {
  line.remove_prefix(std::min(line.find("=="), line.size()));
  if (!is_profiler_message(line)) return false;
  const std::string message(trim(line.substr(0, kLongestMessage)));
  if (!is_utf8(message)) return true;
  if (message.starts_with("==ERROR==")) {
    diagnostics_.add("profiler_error", message);
    if (errors_.size() < kQuotedErrors) errors_.push_back(message);
  } else if (message.starts_with("==WARNING==")) {
    diagnostics_.add("profiler_warning", message);
    last_warning_ = message;
  }
  return true;
}

std::string ProfilerMessages::added_to(std::string cause) const {
  if (!is_empty()) cause += ". The profiler said: " + (errors_.empty() ? last_warning_ : join(errors_, " "));
  return cause;
}

}  // namespace profdb::ingest
