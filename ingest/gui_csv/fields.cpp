#include "ingest/gui_csv/fields.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/printed/function_name.h"
#include "ingest/printed/labels.h"
#include "ingest/printed/metric_catalog.h"

namespace profdb::ingest::gui_csv {
namespace {

using Fact = std::pair<std::string_view, std::string PrintedLaunch::*>;

constexpr auto kFacts = std::to_array<Fact>({
    {"function name", &PrintedLaunch::function_name},
    {"demangled name", &PrintedLaunch::kernel},
    {"mangled name", &PrintedLaunch::mangled_name},
    {"grid size", &PrintedLaunch::grid},
    {"block size", &PrintedLaunch::block},
    {"time", &PrintedLaunch::time},
    {"process", &PrintedLaunch::process_name},
    {"thread id", &PrintedLaunch::thread_id},
    {"api call id", &PrintedLaunch::api_call_id},
    {"context id", &PrintedLaunch::context},
    {"stream id", &PrintedLaunch::stream},
    {"device name", &PrintedLaunch::device_name},
});

std::string PrintedLaunch::* fact_named(std::string_view label) {
  std::string name = to_lower(label);
  std::ranges::replace(name, '_', ' ');
  const auto* found = std::ranges::find(kFacts, name, &Fact::first);
  return found == kFacts.end() ? nullptr : found->second;
}

/// "27030 {929}" is a total over 929 instances, and "12.5 (+3.10%)" a value beside the GUI's baseline.
std::string_view without_remarks(std::string_view cell) {
  if (cell.ends_with("%)")) cell = cell.substr(0, cell.rfind(" ("));
  return cell.ends_with('}') ? cell.substr(0, cell.rfind(" {")) : cell;
}

}  // namespace

void Field::add_to(PrintedLaunch& launch, std::string_view cell, std::size_t line) const {
  if (fact != nullptr) {
    launch.*fact = cell;
  } else if (!metric.label.empty() && !cell.empty()) {
    launch.add(PrintedValue{metric, std::string(without_remarks(cell)), line});
  }
}

Field field_named(std::string_view name, Diagnostics& diagnostics) {
  // The summary page puts a column's total behind its unit: "Duration [us] (754.36 us)".
  static const RE2 kWithUnit(R"((.*?)\s*\[([^\]]*)\](?:\s*\(.*\))?)");
  MetricHeading heading{.label = std::string(name)};
  RE2::FullMatch(std::string(name), kWithUnit, &heading.label, &heading.unit);
  if (const auto fact = fact_named(heading.label)) return {fact};

  if (heading.label.find("..") != std::string::npos) {
    diagnostics.add("cut_name", "a metric was left out, because the GUI cut its name short");
    return {};
  }
  const bool is_metric = is_metric_name(heading.label);
  if (!is_metric && metrics_labelled("", heading.label).empty()) return {};
  if (heading.unit.empty() &&
      (to_lower(heading.label) == "duration" || heading.label.starts_with("gpu__time_"))) {
    fail(ErrorKind::BadInput, "\"{}\" has no unit, so its numbers have no scale; save the GUI's raw page",
         heading.label);
  }
  return {.metric = std::move(heading)};
}

bool is_demangled_name(std::string_view name) { return fact_named(name) == &PrintedLaunch::kernel; }

void finish(PrintedLaunch& launch, Diagnostics& diagnostics) {
  static const RE2 kProcess(R"(\[(\d+)\]\s*(.*))");
  RE2::FullMatch(std::string(launch.process_name), kProcess, &launch.process_id, &launch.process_name);

  if (launch.kernel.empty()) launch.kernel = launch.function_name;
  if (launch.kernel.empty()) fail(ErrorKind::BadInput, "a launch has no kernel name");
  if (is_cut_short(launch.mangled_name)) launch.mangled_name.clear();
  if (is_cut_short(launch.kernel)) {
    diagnostics.add("cut_name", "the GUI cut a kernel's name short, so it may not match that of other runs");
  }
}

}  // namespace profdb::ingest::gui_csv
