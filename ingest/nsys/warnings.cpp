#include "ingest/nsys/export_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.h"

namespace profdb::ingest::nsys {
namespace {

enum Severity : std::uint8_t { kWarning = 2, kError = 3 };
constexpr int kLongestMessage = 500;

/// The export has only free text, such as "Not all CUDA events might have been collected."
std::string_view code_of(const std::string& text) {
  static const RE2 failure(
      R"((?i)non-zero (exit|return)|\b(application|process|target)\b.*\b(crashed|(terminated|killed) (by|with|due to|on) (a )?signal|exited with (exit )?(code|status):? -?[1-9]))");
  static const RE2 loss(
      R"((?i)\bnot all\b.*\bcollected|\b(lost|dropped|discarded|incomplete)\b|overflow|(events|records|data) (may|might) be missing|could not be (collected|flushed))");
  static const RE2 cuda(R"((?i)\b(CUDA|CUPTI|kernels?)\b)");
  static const RE2 nvtx(R"((?i)\bNVTX\b)");

  if (RE2::PartialMatch(text, failure)) return "program_failed";
  if (RE2::PartialMatch(text, loss)) {
    if (RE2::PartialMatch(text, cuda)) return "lost_events";
    if (RE2::PartialMatch(text, nvtx)) return "lost_nvtx_events";
  }
  return "profiler_warning";
}

}  // namespace

void read_warnings(ExportFile& file, Diagnostics& diagnostics) {
  const std::string warnings = fmt::format("SELECT substr(text, 1, ?) FROM {} WHERE severity IN (?, ?)",
                                           file.select("DIAGNOSTIC_EVENT", {"text", "severity"}));
  for (auto row = file.db().query(warnings, kLongestMessage, kWarning, kError); row.next();) {
    const std::string text(trim(row.text(0)));
    diagnostics.add(code_of(text), "Nsight Systems says: " + text);
  }
}

}  // namespace profdb::ingest::nsys
