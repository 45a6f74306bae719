#include "report/comparison/formats.h"

#include "base/text.h"
#include "report/comparison/explanation_text.h"
#include "report/print.h"
#include "report/results/results.h"

namespace profdb::report {
namespace {

/// The JSON of a kernel with one of its metrics, with plain values in place of its lists and objects.
Json csv_row(const Comparison& comparison, const KernelComparison& kernel, const MetricResult& metric) {
  Json row;
  for (const std::string_view first :
       split("name baseline candidate change verdict reasons metric threshold threshold_source "
             "baseline_launches candidate_launches baseline_total_ns candidate_total_ns match excuse label "
             "signature device explanation",
             ' '))
    row[std::string(first)] = nullptr;
  for (const Json& fields : {json_of(kernel), json_of(metric)}) {
    for (const auto& field : fields.items()) {
      if (!field.key().starts_with("in_") && field.key() != "gates") row[field.key()] = field.value();
    }
  }
  for (const auto& [side, presence] :
       {std::pair("baseline_", kernel.baseline), {"candidate_", kernel.candidate}}) {
    row[side + std::string("launches")] = presence.value_or(Presence()).launches;
    row[side + std::string("total_ns")] = or_null(presence.value_or(Presence()).total_ns);
  }
  const auto sentence = [](const ExplanationPart& it) {
    return std::string(it.heading) + ": " + join(it.lines, "; ");
  };
  row["explanation"] = join(each_of(parts_of(kernel.explanation), sentence), ". ");
  row["reasons"] = join(kernel.reasons, "; ");
  row["in_doubt"] = kernel.in_doubt;
  // CSV has no place for a summary, so each row ends with that of the whole comparison.
  row["gpu_time_change"] = or_null(comparison.gpu_time.change);
  row["paired_share"] = comparison.gpu_time.paired_share;
  return row;
}

}  // namespace

void print(Output& out, const Comparison& comparison, Format format) {
  if (format == Format::Table) return print_for_terminal(out, comparison);
  if (format == Format::Markdown) return print_markdown(out, comparison);
  if (format == Format::Json) return print_document(out, json_of(comparison));
  Json rows = Json::array();
  for (const KernelComparison& kernel : comparison.kernels) {
    for (const MetricResult& metric : kernel.metrics) rows.push_back(csv_row(comparison, kernel, metric));
  }
  print_objects(out, format, csv_row({}, {}, {}), rows);
}

void print(Output& out, const GateResult& result, Format format) {
  format == Format::Json ? print_document(out, json_of(result)) : print(out, result.comparison, format);
}

}  // namespace profdb::report

std::string profdb::to_junit(const Comparison& comparison) {
  report::TextOutput out;
  report::print_junit(out, comparison);
  return out.text;
}
