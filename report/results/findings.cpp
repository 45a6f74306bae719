#include <algorithm>

#include "analysis/findings/finding_text.h"
#include "report/results/results.h"

namespace profdb::report {

void describe(Fields& field, const FindingRow& row) {
  field.of_type("Finding");
  const Finding& it = row.finding;
  const MarkedLine first_line = it.lines.empty() ? MarkedLine() : it.lines.front();
  Words other_rules;
  for (const RuleMessage& other : it.same_cause) {
    if (other.rule != it.rule && std::ranges::count(other_rules.words, other.rule) == 0)
      other_rules.words.push_back(other.rule);
  }
  field("finding_id", it.finding_id);
  field("action_id", it.kernel.action);
  field("run", it.run);
  field("kernel", nullable(it.kernel.name));
  field("rule", it.rule);
  field("origin", it.origin);
  field("type", it.type);
  field("status", it.status);
  field("title", it.title);
  field("message", analysis::readable_message(it.message, analysis::Urls::Show));
  field("speedup", it.speedup);
  field("speedup_type", nullable(it.speedup_type));
  field("launches", it.launches);
  field("kernel_ns", it.kernel_ns);
  field("at_stake_ns", it.at_stake_ns);
  field("first_seen", nullable(it.first_seen));
  field("last_seen", nullable(it.last_seen));
  field("fixed_in", nullable(it.fixed_in));
  field("file", only_if(!it.lines.empty(), first_line.file));
  field("line", only_if(!it.lines.empty(), first_line.line));
  field("demangled_name", nullable(it.kernel.demangled_name));
  field("label", nullable(it.kernel.label));
  field("device", nullable(it.kernel.device));
  field("bottleneck", nullable(row.bottleneck));
  field("author", it.author);
  field("same_cause", other_rules);
  field("rule_speedup", it.rule_speedup);
  field("caveat", nullable(it.caveat));
  field("is_description", Flag{it.is_description});
  field("fails_gate", Flag{it.fails_gate});
  field("is_upper_bound", Flag{it.is_upper_bound});
}

std::vector<FindingRow> rows_of(const Findings& found) {
  return each_of(found.findings, [&](const Finding& it) {
    const bool has_summary = it.summary && found.kernels[*it.summary].run == it.run;
    return FindingRow{it, has_summary ? found.kernels[*it.summary].bottleneck : ""};
  });
}

void describe(Fields& field, const RuleTally& it) {
  field.of_type("RuleTally");
  field("rule", it.identifier);
  field("done", it.done);
  field("skipped", it.skipped);
  field("failed", it.failed);
  field("findings", it.findings);
}

}  // namespace profdb::report
