#pragma once

// The fields of each result, as docs/json.md and the page of each command explain them. Scripts depend on
// them: add to them, but rename none.

#include "profdb/diff.h"
#include "profdb/export_report.h"
#include "profdb/findings.h"
#include "profdb/gate.h"
#include "profdb/history.h"
#include "profdb/operators.h"
#include "profdb/roofline.h"
#include "profdb/run_rules.h"
#include "profdb/timeline.h"
#include "profdb/tune.h"
#include "report/results/fields.h"

namespace profdb::report {

// A row of a command whose result is a table.

struct ChangeRow {
  Subject subject;
  std::string metric;
  std::string unit;
  ChangePoint change;
  RunInfo run;
};

struct FindingRow {
  Finding finding;
  std::string bottleneck;
};

struct RooflineRow {
  RooflinePoint point;
  std::string run;
};

std::vector<ChangeRow> rows_of(const History& history);
std::vector<FindingRow> rows_of(const Findings& found);
std::vector<RooflineRow> rows_of(const Roofline& roofline);

void describe(Fields& field, const Parameter& it);
void describe(Fields& field, const Subject& it);
void describe(Fields& field, const Explanation& it);
void describe(Fields& field, const MetricResult& it);
void describe(Fields& field, const KernelComparison& it);
void describe(Fields& field, const TotalComparison& it);
void describe(Fields& field, const Comparison& it);
void describe(Fields& field, const GateResult& it);
void describe(Fields& field, const History& it);
void describe(Fields& field, const ChangeRow& it);
void describe(Fields& field, const LaunchInfo& it);
void describe(Fields& field, const CodeLine& it);
void describe(Fields& field, const MetricDiff& it);
void describe(Fields& field, const Diff& it);
void describe(Fields& field, const FindingRow& it);
void describe(Fields& field, const RooflineRow& it);
void describe(Fields& field, const RuleTally& it);
void describe(Fields& field, const DeviceTime& it);
void describe(Fields& field, const Timeline& it);
void describe(Fields& field, const OperatorTime& it);
void describe(Fields& field, const Tuning& it);
void describe(Fields& field, const ExportedReport& it);

}  // namespace profdb::report
