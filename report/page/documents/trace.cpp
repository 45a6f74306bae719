// A traced run's timeline and operators.

#include <algorithm>

#include "gpu/modules.h"
#include "profdb/operators.h"
#include "profdb/timeline.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {

Json timeline_document(const Context& context, const Request& request) {
  constexpr std::size_t kFirstRows = 50;
  const bool is_whole = request.has("all");
  // One more than is shown tells whether there are more.
  const Timeline found = timeline(context.database, {.run = request.text("run"),
                                                     .limit = is_whole ? 0 : std::int64_t{kFirstRows + 1},
                                                     .aliases = alias_options(context)});
  Json json = json_of(found);
  for (std::size_t i = 0; i < found.gaps.size(); ++i) {
    const DeviceTime& device = found.devices.at(found.gaps[i].device);
    const auto start = context.db().find<std::int64_t>(R"(
        SELECT min(start_ns) FROM (SELECT start_ns FROM timeline_devices WHERE report_id = ?1 AND device = ?2
                                   UNION ALL SELECT start_ns FROM timeline_steps WHERE report_id = ?1))",
                                                       device.report, device.device);
    json["gaps"][i].update(
        {{"gpu", device.label}, {"sinceStartNs", found.gaps[i].start_ns - start.value_or(0)}});
  }
  json["cut"] = Json::array();
  for (const char* list : {"idle", "gaps", "ranges", "collectives", "kernels"}) {
    if (is_whole || json[list].size() <= kFirstRows) continue;
    json[list].erase(kFirstRows);
    json["cut"].push_back(list);
  }
  return json;
}

/// With a baseline, the rows are those of a comparison.
Json operators_document(const Context& context, const Request& request) {
  const std::string by = request.has("by") ? request.text("by") : "operator";
  const Operators found =
      operators(context.database, {.run = request.text("run"), .by = by, .module = request.text("module")});
  Json json = {
      {"run", found.run},
      {"gpuNs", found.gpu_ns},
      {"devices", whole_run_json(context.db(), {.id = context.database.find_run(found.run)})["devices"]},
      {"traces", runs_with(context.db(), "has_timeline")}};
  if (request.has("baseline")) {
    CompareOptions options = compare_options(context, request);
    options.matching.by = by;
    options.allow.emplace_back(name_of(ObstacleKind::Gpu));
    const Comparison comparison =
        compare(context.database, request.text("baseline"), "run:" + found.run, options);
    json["comparison"] = verdict_json(context.db(), comparison);
    json["comparison"]["kernels"] = json_of(comparison.kernels);
    return json;
  }
  json["rows"] = array_of(found.rows, [](const OperatorTime& it) {
    Json row = json_of(it);
    row["briefShapes"] = gpu::brief_shapes(it.shapes);
    return row;
  });
  json["notes"] = found.notes;
  return json;
}

}  // namespace profdb::report::page
