#include "report/print.h"

#include "base/text.h"
#include "report/escape.h"

namespace profdb {
namespace {

template <class Result, class... More>
std::string printed(const Result& result, Format format, More... more) {
  report::TextOutput out;
  report::print(out, result, format, more...);
  return report::text_of(out, format);
}

}  // namespace

std::string report::text_of(const TextOutput& printed, Format format) {
  std::string text = printed.text;
  if (!is_for_people(format)) return text;
  for (const std::string& notice : printed.notices) {
    for (const std::string_view line : split(notice, '\n'))
      text += format == Format::Table ? for_terminal(line) + '\n' : '\n' + for_markdown(line) + '\n';
  }
  return text;
}

std::string to_string(const Comparison& comparison, Format format) { return printed(comparison, format); }
std::string to_string(const GateResult& result, Format format) { return printed(result, format); }
std::string to_string(const History& history, Format format, bool points) {
  return printed(history, format, points);
}
std::string to_string(const Diff& diff, Format format) { return printed(diff, format); }
std::string to_string(const Findings& findings, Format format, bool verbose) {
  return printed(findings, format, verbose);
}
std::string to_string(const RuleRun& run, Format format) { return printed(run, format); }
std::string to_string(const Roofline& roofline, Format format) { return printed(roofline, format); }
std::string to_string(const Operators& result, Format format) { return printed(result, format); }
std::string to_string(const Timeline& result, Format format) { return printed(result, format); }
std::string to_string(const Tuning& tuning, Format format) { return printed(tuning, format); }
std::string to_string(const ExportedReport& exported, Format format) { return printed(exported, format); }
std::string to_string(const Edit& edit, Format format) { return printed(edit, format); }
std::string to_string(const Removal& removal, Format format) { return printed(removal, format); }
std::string to_string(const Merge& merge, Format format) { return printed(merge, format); }
std::string to_string(const Check& check, Format format) { return printed(check, format); }
std::string to_string(const Backup& backup, Format format) { return printed(backup, format); }

}  // namespace profdb
