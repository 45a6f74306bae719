#include "db/kernels/namesakes.h"

#include "db/kernels/matching.h"

namespace profdb::kernels {

StableNames Namesakes::of(KernelId kernel) {
  const KernelName& name = *catalog_.kernel(kernel);
  if (name.alias && of_alias_.empty()) {
    for (const KernelId other : catalog_.all_kernels()) {
      if (const auto alias = catalog_.kernel(other)->alias) of_alias_[*alias].push_back(other);
    }
  }
  const auto [same_function, is_new] = of_function_.try_emplace(name.function);
  if (is_new) {
    same_function->second = db_.list<KernelId>(
        "SELECT min(kernel_id) FROM _kernels WHERE name = ? GROUP BY +stable_name", name.function);
  }
  StableNames names = {name.stable_name};
  const auto add = [&](const std::vector<KernelId>& others) {
    for (const KernelId other : others) {
      if (may_be_same(name, *catalog_.kernel(other))) names.insert(catalog_.kernel(other)->stable_name);
    }
  };
  add(same_function->second);
  if (name.alias) add(of_alias_[*name.alias]);
  return names;
}

std::vector<KernelId> Namesakes::all_related_to(KernelId kernel) {
  StableNames seen;
  std::set<KernelId> related = {kernel};
  for (std::vector open = {kernel}; !open.empty();) {
    const StableNames names = of(open.back());
    open.pop_back();
    for (const std::string& name : names) {
      if (!seen.insert(name).second) continue;
      for (const auto other :
           db_.list<KernelId>("SELECT kernel_id FROM _kernels WHERE stable_name = ?", name)) {
        if (related.insert(other).second) open.push_back(other);
      }
    }
  }
  return {related.begin(), related.end()};
}

std::vector<KernelId> kernels_of(db::Connection& db, RunId run) {
  return db.list<KernelId>("SELECT DISTINCT kernel_id FROM _run_kernels WHERE run_id = ? ORDER BY 1", run);
}

std::vector<std::int64_t> families_of(db::Connection& db, RunId run) {
  return db.list<std::int64_t>("SELECT DISTINCT family FROM _run_kernels WHERE run_id = ? ORDER BY 1", run);
}

std::optional<TimeInRun> newest_time_of(db::Connection& db, const StableNames& names) {
  std::map<std::tuple<std::string, RunId>, TimeInRun> by_time;
  for (const std::string& name : names) {
    for (db::Rows row = db.query(R"(
             SELECT u.time, u.run_id, u.name, total(k.total_ns)
             FROM (SELECT name FROM _devices UNION SELECT '') gpu
             CROSS JOIN _report_kernels k ON k.family = text_key(?, gpu.name)
             CROSS JOIN _reports USING (report_id) JOIN _formats USING (format) JOIN _runs u USING (run_id)
             WHERE k.total_ns > 0 AND NOT is_benchmark GROUP BY u.run_id)",
                                 name);
         row.next();) {
      TimeInRun& time = by_time[{row.get<std::string>(0), row.get<RunId>(1)}];
      time = {row.get<std::string>(2), time.ns + row.real(3)};
    }
  }
  return by_time.empty() ? std::nullopt : std::optional(by_time.rbegin()->second);
}

std::vector<RunOnGpu> profiles_of(db::Connection& db, const StableNames& names, const std::string& device) {
  std::set<std::tuple<bool, std::string, RunId, std::string>, std::greater<>> ranked;
  for (const std::string& name : names) {
    for (db::Rows row = db.query(R"(
             SELECT u.time, u.run_id, k.device
             FROM (SELECT name FROM _devices UNION SELECT '') gpu
             CROSS JOIN _report_kernels k ON k.family = text_key(?, gpu.name)
             CROSS JOIN _reports USING (report_id) JOIN _formats USING (format) JOIN _runs u USING (run_id)
             WHERE has_counters)",
                                 name);
         row.next();) {
      ranked.emplace(row.text(2) == device, row.text(0), row.get<RunId>(1), row.text(2));
    }
  }
  std::vector<RunOnGpu> profiles;
  for (const auto& [is_same_gpu, time, run, gpu] : ranked) profiles.push_back({run, gpu});
  return profiles;
}

}  // namespace profdb::kernels
