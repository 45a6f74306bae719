#include "report/results/results.h"

namespace profdb::report {

// These have the run that a History gives by its index.

struct PointInRun : Point {
  RunInfo in;
};

struct ChangeInRun : ChangePoint {
  RunInfo in;
};

struct SeriesOfRuns {
  Subject subject;
  std::vector<PointInRun> points;
  std::vector<ChangeInRun> changes;
  std::optional<double> unconfirmed;
  std::string metric;
  std::string unit;
  Better better = Better::Lower;
};

void describe(Fields& field, const PointInRun& it) {
  field.of_type("Point");
  field("run", it.in.name);
  field("value", it.value);
  field("commit", nullable(it.in.commit));
  field("time", it.in.time);
  field("launches", it.launches);
}

void describe(Fields& field, const ChangeInRun& it) {
  field.of_type("Change");
  field("run", it.in.name);
  field("change", std::optional(it.change));
  field("commit", nullable(it.in.commit));
  field("before", it.before);
  field("after", it.after);
  field("cause", nullable(it.cause));
}

void describe(Fields& field, const SeriesOfRuns& it) {
  field.of_type("Series");
  describe(field, it.subject);
  field("points", it.points);
  field("changes", it.changes);
  field("unconfirmed", it.unconfirmed);
  field("metric", it.metric);
  field("unit", it.unit);
  field("better", it.better);
}

void describe(Fields& field, const History& it) {
  field.of_type("History");
  const auto with_runs = [&](const Series& series) {
    const auto point = [&](const Point& one) { return PointInRun{one, it.runs[one.run]}; };
    const auto change = [&](const ChangePoint& one) {
      return ChangeInRun{one, it.runs[series.points[one.point].run]};
    };
    return SeriesOfRuns{series.subject,
                        each_of(series.points, point),
                        each_of(series.changes, change),
                        series.unconfirmed,
                        series.metric,
                        series.unit,
                        series.better};
  };
  field("metric", it.metric);
  field("unit", it.unit);
  field("better", it.better);
  field("branch", nullable(it.branch));
  field("series", each_of(it.series, with_runs));
  field("notes", it.notes);
}

void describe(Fields& field, const ChangeRow& it) {
  field.of_type("ChangeRow");
  describe(field, it.subject);
  field("metric", it.metric);
  describe(field, ChangeInRun{it.change, it.run});
  field("time", it.run.time);
  field("unit", it.unit);
}

std::vector<ChangeRow> rows_of(const History& history) {
  std::vector<ChangeRow> rows;
  for (const Series& series : history.series) {
    for (const ChangePoint& change : series.changes)
      rows.push_back({series.subject, series.metric, series.unit, change,
                      history.runs[series.points[change.point].run]});
  }
  return rows;
}

}  // namespace profdb::report
