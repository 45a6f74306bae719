// Scripts depend on these keys: add to them, but rename none. What is unknown or infinite is null.

#include "report/comparison/formats.h"
#include "report/comparison/json_parts.h"

namespace profdb::report {
namespace {

Json series_json(const Series& series, const std::vector<RunInfo>& runs) {
  Json json = subject_json(series.subject);
  json["points"] = array_of(series.points, [&](const Point& point) -> Json {
    const RunInfo& run = runs[point.run];
    return {{"run", run.name},
            {"value", point.value},
            {"commit", unless_empty(run.commit)},
            {"time", run.time},
            {"launches", point.launches}};
  });
  json["changes"] = array_of(series.changes, [&](const ChangePoint& change) -> Json {
    const RunInfo& run = runs[series.points[change.point].run];
    return {{"run", run.name},         {"change", change.change}, {"commit", unless_empty(run.commit)},
            {"before", change.before}, {"after", change.after},   {"cause", unless_empty(change.cause)}};
  });
  json["unconfirmed"] = or_null(series.unconfirmed);
  return json;
}

}  // namespace

void print_json(Output& out, const History& history) {
  const auto series = [&](const Series& it) { return series_json(it, history.runs); };
  print_document(out, {{"metric", history.metric},
                       {"unit", history.unit},
                       {"better", name_of(history.better)},
                       {"branch", unless_empty(history.branch)},
                       {"series", array_of(history.series, series)},
                       {"notes", history.notes}});
}

}  // namespace profdb::report
