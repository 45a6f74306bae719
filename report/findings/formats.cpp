#include "report/findings/formats.h"

#include "analysis/findings/finding_text.h"
#include "base/units.h"
#include "report/print.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

void print_markdown(Output& out, const Findings& found) {
  if (!found.kernels.empty()) {
    Table kernels(out, Format::Markdown, {"kernel", "run", "time", "bottleneck", "why"}, Numbers::Exact);
    for (const KernelSummary& summary : found.kernels) {
      kernels.add({summary.kernel.label, summary.run, readable(summary.total_ns, "ns"), summary.bottleneck,
                   summary.explanation});
    }
    kernels.finish();
    out.print("\n");
  }
  Table table(
      out, Format::Markdown,
      {"at stake", "kernel", "rule", "type", "status", "first seen", "last seen", "message", "author"},
      Numbers::Exact);
  for (const Finding& finding : found.findings) {
    if (finding.repeats_bottleneck) continue;
    table.add({time_at_stake(finding), subject_of(finding), finding.rule, finding.type,
               std::string(name_of(finding.status)), finding.first_seen, finding.last_seen,
               analysis::readable_message(finding.message + " " + finding.caveat),
               std::string(name_of(finding.author))});
  }
  table.finish();
}

}  // namespace

std::string time_at_stake(const Finding& finding) {
  return finding.at_stake_ns ? (finding.is_upper_bound ? "≤" : "") + readable(*finding.at_stake_ns, "ns")
                             : "";
}

std::string subject_of(const Finding& finding) {
  return finding.kernel.action ? finding.kernel.label : "run " + finding.run;
}

void print(Output& out, const Findings& found, Format format, bool verbose) {
  if (format == Format::Table) {
    print_finding_list(out, found, verbose);
  } else if (format == Format::Markdown) {
    print_markdown(out, found);
  } else {
    print_records(out, format, rows_of(found));
  }
  for (const std::string& note : found.notes) out.notice(note);
}

void print(Output& out, const RuleRun& run, Format format) {
  if (!run.tallies.empty() || format != Format::Table) print_records(out, format, run.tallies);
  for (const std::string& notice : run.notices) out.notice(notice);
}

}  // namespace profdb::report
