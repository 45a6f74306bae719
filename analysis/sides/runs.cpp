#include "analysis/sides/runs.h"

#include <algorithm>
#include <tuple>

namespace profdb::analysis {

bool is_older(const RunInfo& a, const RunInfo& b) { return std::tie(a.time, a.id) < std::tie(b.time, b.id); }

bool has_run(const Runs& runs, RunId run) { return std::ranges::find(runs, run, &RunInfo::id) != runs.end(); }

bool is_same_commit(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a == b) return !a.empty();
  return a.size() >= kShortestAbbreviation && b.starts_with(a) &&
         b.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Models::Models(db::Connection& db, const Runs& runs) {
  for (const RunInfo& run : runs) add(db, run);
}

void Models::add(db::Connection& db, const RunInfo& run) {
  for (db::Rows row = db.query(R"(
           SELECT first.device_id NOT NULL, d.name, d.compute_capability, d.sm_count, is_benchmark AND NOT first.device_id
           FROM (SELECT (SELECT coalesce(device_id, 0) FROM main.actions a WHERE a.report_id = r.report_id AND a.idx = 0) AS device_id,
                   (SELECT is_benchmark FROM formats f WHERE f.format = r.format) AS is_benchmark
                 FROM reports r WHERE r.run_id = ?) first
           LEFT JOIN devices d ON d.device_id = first.device_id)",
                               run.id);
       row.next();) {
    std::optional<Gpu> model;
    if (row.get<bool>(0))
      model = Gpu{row.get<std::string>(1), row.get<std::string>(2), row.integer(3), row.get<bool>(4)};
    if (std::ranges::find(models_, model) == models_.end()) models_.push_back(std::move(model));
  }
}

bool Models::has_gpu() const { return std::ranges::any_of(models_, &std::optional<Gpu>::has_value); }

bool Models::overlaps(const Models& other) const {
  return std::ranges::any_of(other.models_, [&](const auto& model) { return has(model); });
}

bool Models::covers(const Models& other) const {
  return std::ranges::all_of(other.models_, [&](const auto& model) { return has(model); });
}

bool Models::has(const std::optional<Gpu>& model) const {
  return std::ranges::any_of(models_, [&](const std::optional<Gpu>& own) {
    return own && model ? own->may_be(*model) : !own && !model;
  });
}

}  // namespace profdb::analysis
