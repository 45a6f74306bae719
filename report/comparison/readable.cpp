#include "report/comparison/readable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/option_name.h"
#include "base/units.h"
#include "gpu/modules.h"
#include "report/table.h"

namespace profdb::report {
namespace {

/// "4", or "4 → 8" where the sides differ.
template <class Text>
std::string either_side(const KernelComparison& kernel, const Text& text_of) {
  if (!kernel.baseline || !kernel.candidate)
    return text_of(kernel.baseline ? *kernel.baseline : *kernel.candidate);
  const std::string before = text_of(*kernel.baseline);
  const std::string after = text_of(*kernel.candidate);
  return before == after ? before : fmt::format("{} → {}", before, after);
}

bool is_launched_once(const KernelComparison* kernel) {
  if (kernel->subject.is_compiled || !kernel->subject.benchmark.empty()) return true;
  return (!kernel->baseline || kernel->baseline->launches == 1) &&
         (!kernel->candidate || kernel->candidate->launches == 1);
}

bool has_other_code(const KernelComparison& kernel) {
  return kernel.subject.is_compiled && kernel.is_remarkable && kernel.verdict == Verdict::Unchanged;
}

std::string change_text(const MetricResult& metric) {
  constexpr double kVisibleDifference = 0.005;
  if (!metric.change) return "";
  std::string text = signed_percent(*metric.change);
  if (metric.net_change && std::abs(*metric.net_change - *metric.change) >= kVisibleDifference) {
    text += fmt::format(" (net {})", signed_percent(*metric.net_change));
  }
  return text;
}

/// Where a side has launches of only one kernel, which the other side lacks: the variant that took longest.
const KernelComparison* sole_kernel(const Comparison& comparison,
                                    std::optional<Presence> KernelComparison::* side) {
  const KernelComparison* longest = nullptr;
  for (const KernelComparison& kernel : comparison.kernels) {
    const std::optional<Presence>& presence = kernel.*side;
    if (!presence || !presence->action) continue;
    if (kernel.baseline && kernel.candidate) return nullptr;
    if (longest != nullptr && longest->subject.signature != kernel.subject.signature) return nullptr;
    if (longest == nullptr || presence->total_ns > (longest->*side)->total_ns) longest = &kernel;
  }
  return longest;
}

}  // namespace

std::string_view headline_of(Verdict verdict) {
  return verdict == Verdict::CannotCompare ? "cannot compare" : name_of(verdict);
}

std::string verdict_text(const KernelComparison& kernel) {
  std::string text(name_of(kernel.verdict));
  const MetricResult& metric = kernel.metrics.front();
  const bool has_both = kernel.baseline && kernel.candidate;
  if (kernel.match == "ambiguous") return text + " (ambiguous)";
  if (has_both ? !metric.change : !metric.baseline && !metric.candidate) return text + " (unmeasured)";
  if (has_other_code(kernel)) return text + " (other code)";
  return kernel.excuse.empty() ? text : fmt::format("{} ({})", text, kernel.excuse);
}

void print_table(Output& out, std::span<const KernelComparison* const> kernels, Format format) {
  const auto is_duration = [](const KernelComparison* it) { return it->metrics.front().metric == kDuration; };
  const bool shows_metric = !std::ranges::all_of(kernels, is_duration);
  const bool shows_totals = !std::ranges::all_of(kernels, is_launched_once);

  const auto is_kernel = [](const KernelComparison* it) { return it->subject.part_kind.empty(); };
  const auto is_module = [](const KernelComparison* it) { return it->subject.part_kind == "module"; };
  const std::string kind = std::ranges::any_of(kernels, is_kernel)   ? "kernel"
                           : std::ranges::any_of(kernels, is_module) ? "module"
                                                                     : "operator";
  std::vector<std::string> columns = {kind, "verdict", "baseline", "candidate", "change", "threshold"};
  if (shows_metric) columns.emplace_back("metric");
  if (shows_totals)
    columns.insert(columns.end(), {kind == "kernel"   ? "launches"
                                   : kind == "module" ? "steps"
                                                      : "calls",
                                   "total time"});
  Table table(out, format, columns);
  for (const KernelComparison* kernel : kernels) {
    const MetricResult& metric = kernel->metrics.front();
    const auto value = [&](std::optional<double> number, bool is_present) {
      return is_present ? readable(number.value_or(NAN), metric.unit) : "";
    };
    std::vector<Cell> row = {
        kernel->subject.label,
        verdict_text(*kernel),
        value(metric.baseline, kernel->baseline.has_value()),
        value(metric.candidate, kernel->candidate.has_value()),
        change_text(metric),
        metric.threshold ? fmt::format("{} ({})", readable_percent(*metric.threshold), name_of(metric.basis))
                         : ""};
    if (shows_metric) row.emplace_back(metric.metric);
    if (shows_totals) {
      row.emplace_back(either_side(*kernel, [](const Presence& it) { return readable(it.launches); }));
      row.emplace_back(
          either_side(*kernel, [](const Presence& it) { return readable(it.total_ns.value_or(NAN), "ns"); }));
    }
    table.add(row);
  }
  table.finish();
}

std::string shapes_text(const OperatorChange& it) {
  std::string shapes = gpu::brief_shapes(it.candidate_ns > 0 ? it.shapes : it.baseline_shapes);
  if (!it.shapes_changed || it.shapes.empty() || it.baseline_shapes.empty()) return shapes;
  return gpu::brief_shapes(it.baseline_shapes) + " → " + shapes;
}

std::string what_changed(const OperatorChange& it) {
  if (it.baseline_ns == 0 || it.candidate_ns == 0) return it.baseline_ns == 0 ? "it is new" : "it is gone";
  if (it.shapes_changed) return "its shapes";
  if (!it.precision.empty() && !it.baseline_precision.empty() && it.precision != it.baseline_precision)
    return fmt::format("its type: {} → {}", it.baseline_precision, it.precision);
  return it.kernels_changed ? "its kernels" : "its time";
}

void print_operators(Output& out, const Comparison& comparison, Format format) {
  Table table(out, format, {"operator", "shapes", "baseline_ns", "candidate_ns", "what changed", "where"});
  for (const OperatorChange& it : comparison.operators) {
    table.add({it.name, shapes_text(it), it.baseline_ns, it.candidate_ns, what_changed(it),
               it.module.empty() ? it.source : gpu::brief_module(it.module)});
  }
  table.finish();
}

std::pair<Kernels, Kernels> by_interest(const Comparison& comparison) {
  std::pair<Kernels, Kernels> parts;
  for (const KernelComparison& kernel : comparison.kernels)
    (kernel.fails_gate || kernel.verdict != Verdict::Unchanged || has_other_code(kernel) ? parts.first
                                                                                         : parts.second)
        .push_back(&kernel);
  return parts;
}

Kernels accounted_for(const Comparison& comparison) {
  const auto stops_build = [](const KernelComparison& it) { return it.fails_gate || it.is_unsettled; };
  const bool any_stops = std::ranges::any_of(comparison.kernels, stops_build);
  Kernels kernels;
  for (const KernelComparison& kernel : comparison.kernels) {
    const bool is_like_them =
        stops_build(kernel) || kernel.verdict == Verdict::Regressed || kernel.has_removed_namesake;
    if (kernel.is_remarkable && (!any_stops || is_like_them)) kernels.push_back(&kernel);
  }
  return kernels;
}

std::string alias_for(const KernelComparison& kernel) { return fmt::format("{0}={0}", kernel.subject.name); }

std::string alias_hint(std::string_view option) {
  return fmt::format("if this one replaces it, {} compares them", option);
}

std::vector<ExplanationPart> sections_of(const KernelComparison& kernel) {
  std::vector<std::string> reasons = kernel.reasons;
  if (kernel.has_removed_namesake) reasons.push_back(alias_hint(option_name("alias", alias_for(kernel))));
  const bool is_plain = kernel.subject.is_compiled
                            ? kernel.match == "same name"
                            : !kernel.subject.benchmark.empty() && kernel.match != "alias";
  if (kernel.baseline && kernel.candidate && !is_plain) reasons.push_back("matched by: " + kernel.match);
  std::vector<ExplanationPart> sections = parts_of(kernel.explanation);
  sections.insert(sections.begin(), {"", std::move(reasons)});
  return sections;
}

std::vector<std::string> account_of(const KernelComparison& kernel) {
  std::vector<std::string> lines;
  for (const ExplanationPart& section : sections_of(kernel)) {
    if (!section.heading.empty()) lines.push_back(fmt::format("{}:", section.heading));
    for (const std::string& line : section.lines)
      lines.push_back(section.heading.empty() ? line : "  " + line);
  }
  return lines;
}

std::vector<std::string> notes_of(const Comparison& comparison) {
  std::vector<std::string> notes = comparison.notes;
  const KernelComparison* before = sole_kernel(comparison, &KernelComparison::baseline);
  const KernelComparison* after = sole_kernel(comparison, &KernelComparison::candidate);
  if (before != nullptr && after != nullptr && before->subject.signature != after->subject.signature) {
    notes.push_back(fmt::format(
        "each side has one kernel, under another name: `profdb diff {} {}` shows what changed, and the alias "
        "{}={} pairs them",
        raw(*before->baseline->action), raw(*after->candidate->action), before->subject.name,
        after->subject.name));
  }
  return notes;
}

std::string verdict_text(const TotalComparison& total) {
  const std::string_view text = name_of(total.verdict);
  return total.excuse.empty() ? std::string(text) : fmt::format("{} ({})", text, total.excuse);
}

std::vector<const TotalComparison*> notable_totals(const Comparison& comparison) {
  std::vector<const TotalComparison*> totals;
  for (const TotalComparison& total : comparison.totals) {
    if (total.is_remarkable || total.fails_gate) totals.push_back(&total);
  }
  std::ranges::stable_partition(totals, &TotalComparison::fails_gate);
  return totals;
}

std::string verdict_line(const Comparison& comparison) {
  return fmt::format("Verdict: {} ({})", headline_of(comparison.verdict), comparison.summary);
}

std::vector<std::string> obstacle_lines(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const Obstacle& obstacle : comparison.obstacles) {
    std::string& line = lines.emplace_back(obstacle.reason);
    if (obstacle.kind == ObstacleKind::Command) continue;
    line += fmt::format(" ({} or {} overrides this)", option_name("allow", name_of(obstacle.kind)),
                        option_name("force"));
  }
  return lines;
}

}  // namespace profdb::report
