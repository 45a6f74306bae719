#include "report/launch/launch_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.h"
#include "report/escape.h"
#include "report/table.h"

namespace profdb::report {
namespace {

using analysis::LaunchMetric;

constexpr std::string_view kDebugBuild =
    "debug (nvcc -G), so its numbers say little about the optimized kernel";

void print_field(Output& out, std::string_view label, std::size_t width, std::string_view value) {
  const std::string safe = for_terminal(label);
  out.print(fmt::format("  {}{}  {}\n", safe, std::string(width - std::min(width, display_width(safe)), ' '),
                        for_terminal(value)));
}

void print_page(Output& out, std::span<const LaunchMetric> metrics) {
  for (auto first = metrics.begin(); first != metrics.end();) {
    const auto last = std::find_if(first, metrics.end(),
                                   [&](const LaunchMetric& it) { return it.section != first->section; });
    std::size_t width = 0;
    std::for_each(first, last,
                  [&](const LaunchMetric& it) { width = std::max(width, display_width(it.label)); });
    out.print(fmt::format("\n{}\n", out.styled(for_terminal(first->section), Style::Bold)));
    for (; first != last; ++first)
      print_field(out, first->label, width, readable_value(first->value, first->unit));
  }
}

}  // namespace

std::string readable_value(const Cell& value, std::string_view unit) {
  if (const auto* text = std::get_if<std::string>(&value)) return shorten(*text, 80);
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return readable(static_cast<double>(*integer), unit);
  const auto* real = std::get_if<double>(&value);
  return readable(real != nullptr ? *real : std::nan(""), unit);
}

void print_launch_heading(Output& out, const LaunchInfo& launch, Format format) {
  if (format != Format::Table) {
    if (launch.debug_build) out.notice(fmt::format("This launch's build is {}.", kDebugBuild));
    return;
  }
  const auto field = [&](std::string_view label, std::string_view value) {
    constexpr std::size_t kWidth = 8;
    if (!value.empty()) print_field(out, label, kWidth, value);
  };
  const RunInfo& run = launch.run;
  out.print(out.styled(for_terminal(shorten(launch.signature, 300)), Style::Bold) + '\n');
  field("action",
        fmt::format("{}, {} {} of {}", raw(launch.action), launch.workload, launch.index, launch.report));
  field("run",
        fmt::format("{}, {}{}{}", run.name, run.time, run.commit.empty() ? "" : ", commit ", run.commit));
  field("device", launch.device);
  field("grid", launch.grid);
  field("block", launch.block);
  field("nvtx", launch.nvtx);
  if (launch.duration_ns || launch.is_launch())
    field("duration", launch.duration_ns ? readable(*launch.duration_ns, "ns") : "not measured");
  field("build", launch.debug_build ? kDebugBuild : "");
  for (const auto& [name, value] : launch.properties) {
    constexpr std::string_view kOnSection = "comment.";
    if (name == "series_parameters") field("series", value);
    if (name == "comment" || name == "label" || name == "skipped" || name == "failed")
      field(name, value.empty() ? "yes" : value);
    if (name.starts_with(kOnSection))
      field("comment", fmt::format("on {}: {}", name.substr(kOnSection.size()), value));
    if (name == "green_context") field("context", "a green context, which may have only a part of the GPU");
    if (name == "unsupported_device") field("warning", "the profiler does not fully support this GPU");
  }
}

void print_launch_metrics(Output& out, std::span<const LaunchMetric> metrics, Format format) {
  if (format == Format::Table) return print_page(out, metrics);
  Table table(out, format, {"section", "label", "name", "value", "unit"}, Numbers::Exact);
  for (const LaunchMetric& it : metrics) table.add({it.section, it.label, it.name, it.value, it.unit});
  table.finish();
}

}  // namespace profdb::report
