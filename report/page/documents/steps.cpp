#include <cmath>

#include "analysis/launch/launch.h"
#include "profdb/tune.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {

/// What `profdb tune` says of a launch's kernel, and of each step before it. The newest is first.
Json steps_document(const Context& context, const Request& request) {
  constexpr std::size_t kStepsAtOnce = 12;
  std::optional<LaunchInfo> launch =
      analysis::describe_launch(context.db(), action_of(context, request, "launch"));
  Json steps = Json::array();
  while (launch && steps.size() < kStepsAtOnce) {
    const Tuning tuning = tune(context.database, {.run = launch->run.name,
                                                  .kernel = std::to_string(raw(launch->action)),
                                                  .aliases = alias_options(context)});
    launch = tuning.previous ? std::optional(tuning.previous->launch) : std::nullopt;
    Json& step = steps.emplace_back(json_of(tuning));
    step["run"] = run_json(tuning.launch.run);
    step["before"] = or_null(launch, [](const LaunchInfo& it) { return Json(it.action); });
    step["isSame"] = launch && std::abs(tuning.previous->change) < kSameTime;
  }
  return {{"steps", std::move(steps)}};
}

}  // namespace profdb::report::page
