#include "report/comparison/explanation_text.h"
#include "report/results/results.h"

namespace profdb::report {

void describe(Fields& field, const MovedMetric& it) {
  field.of_type("MovedMetric");
  field("label", it.label);
  field("metric", nullable(it.metric));
  field("unit", it.unit);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("opposes", it.opposes);
}

void describe(Fields& field, const NewFinding& it) {
  field.of_type("NewFinding");
  field("rule", it.rule);
  field("title", it.title);
  field("message", it.message);
  field("speedup", it.speedup);
}

void describe(Fields& field, const HotterLine& it) {
  field.of_type("HotterLine");
  field("file", it.file);
  field("line", it.line);
  field("source", nullable(it.source));
  field("baseline_samples", it.baseline_samples);
  field("candidate_samples", it.candidate_samples);
}

void describe(Fields& field, const WorkDone& it) {
  field.of_type("WorkDone");
  field("label", it.label);
  field("unit", it.unit);
  field("baseline", it.baseline);
  field("candidate", it.candidate);
  field("differs", it.differs);
}

void describe(Fields& field, const Explanation& it) {
  field.of_type("Explanation");
  field("metrics", it.metrics);
  field("findings", it.findings);
  field("lines", it.lines);
  field("fixed_findings", it.fixed_findings);
  field("caveats", it.caveats);
  field("busiest_unit", nullable(it.busiest_unit));
  field("work", it.work);
  field("metrics_heading", heading_of_metrics(it));
  field("work_heading", heading_of_work(it));
  field("lines_heading", heading_of_lines(it));
}

}  // namespace profdb::report
