#include "report/results/results.h"

namespace profdb::report {

void describe(Fields& field, const EarlierStep& it) {
  field.of_type("EarlierStep");
  field("run", it.launch.run.name);
  field("kernel", it.launch.label);
  field("duration_ns", it.duration_ns);
  field("change", it.change);
  field("is_of_all_launches", it.is_of_all_launches);
}

void describe(Fields& field, const Limit& it) {
  field.of_type("Limit");
  field("kind", it.kind);
  field("unit", it.unit);
  field("share", it.share);
}

void describe(Fields& field, const NextStep& it) {
  field.of_type("NextStep");
  field("rule", it.rule);
  field("title", it.title);
  field("advice", it.advice);
  field("speedup", it.speedup);
  field("file", nullable(it.file));
  field("line", only_if(!it.file.empty(), it.line));
  field("source", nullable(it.source));
}

void describe(Fields& field, const Tuning& it) {
  field.of_type("Tuning");
  field("run", it.launch.run.name);
  field("kernel", it.launch.label);
  field("action_id", it.launch.action);
  field("duration_ns", it.launch.duration_ns);
  field("launches", it.launches);
  field("total_ns", it.total_ns);
  field("share", it.share);
  field("passed_over", nullable(it.passed_over));
  field("previous", it.previous);
  field("best", it.best);
  field("why", it.why);
  field("warnings", it.warnings);
  field("limit", it.limit);
  field("next", it.next);
  field("more", it.more);
}

}  // namespace profdb::report
