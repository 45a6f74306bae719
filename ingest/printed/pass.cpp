#include "ingest/printed/pass.h"

#include <algorithm>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "base/utf8.h"
#include "gpu/counter_permission.h"

namespace profdb::ingest {
namespace {

constexpr std::size_t kQuotedErrors = 3;
constexpr std::size_t kLongestMessage = 1000;

}  // namespace

bool is_profiler_message(std::string_view line) {
  return line.starts_with("==PROF==") || line.starts_with("==WARNING==") || line.starts_with("==ERROR==");
}

bool Pass::take_message(std::string_view line) {
  line.remove_prefix(std::min(line.find("=="), line.size()));
  if (!is_profiler_message(line)) return false;
  const std::string message(trim(line.substr(0, kLongestMessage)));
  if (!is_utf8(message)) return true;
  if (message.starts_with("==ERROR==")) {
    diagnostics.add("profiler_error", message);
    if (errors_.size() < kQuotedErrors) errors_.push_back(message);
  } else if (message.starts_with("==WARNING==")) {
    diagnostics.add("profiler_warning", message);
    last_warning_ = message;
  }
  return true;
}

std::string Pass::with_messages(std::string cause) const {
  if (has_messages())
    cause += ". The profiler said: " + (errors_.empty() ? last_warning_ : join(errors_, " "));
  if (gpu::lacks_counter_permission(cause)) cause += fmt::format(" So {}", gpu::kWithoutCounters);
  return cause;
}

void Pass::cut_short(std::string_view where, std::size_t line, std::string_view kept) {
  if (!allow_cut_) {
    fail(ErrorKind::BadInput, "it is cut short {} on line {}; {} keeps the {} before it", where, line,
         option_name("partial"), kept);
  }
  was_cut_ = true;
}

}  // namespace profdb::ingest
