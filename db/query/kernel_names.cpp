#include "db/query/kernel_names.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/kernel_name_pattern.h"

namespace profdb::db {
namespace {

/// Names in the form that gpu/ takes them, with the id of each.
struct NamedKernels {
  void add(KernelId id, gpu::KernelName name) {
    ids.push_back(id);
    pointers.push_back(&names.emplace_back(std::move(name)));
  }

  std::map<KernelId, std::string> labels() const {
    std::map<KernelId, std::string> by_id;
    for (auto id = ids.begin(); std::string& label : gpu::kernel_labels(pointers))
      by_id[*id++] = std::move(label);
    return by_id;
  }

  std::vector<KernelId> ids;
  std::deque<gpu::KernelName> names;
  std::vector<const gpu::KernelName*> pointers;
};

constexpr std::string_view kSelectNames =
    R"(
    SELECT kernel_id, name, demangled_name, mangled_name, benchmark, unit, better, program,
      (SELECT operator_name FROM _traced_kernels t WHERE t.kernel_id = _kernels.kernel_id ORDER BY report_id DESC)
    FROM _kernels)";

gpu::KernelName name_in(Connection& db, const Rows& row, std::span<const Alias> aliases = {}) {
  if (row.is_null(4)) {
    gpu::KernelName name = gpu::name_kernel(row.text(1), row.text(2), row.text(3), aliases);
    name.operator_name = row.text(8);
    return name;
  }
  auto parameters = db.rows<Parameter, 2>(
      "SELECT name, value FROM _kernel_parameters WHERE kernel_id = ? ORDER BY position", row.integer(0));
  return gpu::name_benchmark(row.text(1),
                             {row.get<std::string>(4), std::move(parameters), row.get<std::string>(5),
                              row.get<std::optional<Better>>(6), row.get<std::string>(7)},
                             aliases);
}

NamedKernels all_named_kernels(Connection& db) {
  NamedKernels all;
  for (Rows row = db.query(kSelectNames); row.next();) all.add(row.get<KernelId>(0), name_in(db, row));
  return all;
}

}  // namespace

std::vector<KernelId> matching_kernels(Connection& db, std::string_view text) {
  const NamedKernels all = all_named_kernels(db);
  std::vector<KernelId> picked;
  for (const std::size_t i : gpu::pick_kernels(all.pointers, text)) picked.push_back(all.ids[i]);
  std::ranges::sort(picked);
  return picked;
}

std::vector<KernelId> find_kernels(Connection& db, std::string_view text) {
  std::vector<KernelId> kernels = matching_kernels(db, text);
  if (!kernels.empty()) return kernels;
  fail(ErrorKind::NotFound, "no kernel is named '{}'; {}", text,
       did_you_mean(text, db.list<std::string>("SELECT DISTINCT name FROM _kernels"),
                    "`profdb kernels` lists them", "'"));
}

std::optional<RunId> newest_run_with(Connection& db, std::string_view kernel) {
  return db.find<RunId>(R"(
      SELECT run_id FROM _runs r
      WHERE EXISTS (SELECT 1 FROM _run_kernels k WHERE k.run_id = r.run_id AND kernel_matches(k.kernel_id, ?))
      ORDER BY time DESC, run_id DESC)",
                        unless_empty(kernel));
}

std::size_t traced_launches(Connection& db, RunId run, std::string_view kernel) {
  return db
      .find<std::size_t>(R"(
      SELECT sum(launches) FROM _reports CROSS JOIN _formats USING (format) CROSS JOIN _report_kernels USING (report_id)
      WHERE run_id = ? AND has_timeline AND kernel_matches(kernel_id, ?))",
                         run, unless_empty(kernel))
      .value_or(0);
}

gpu::KernelName read_kernel_name(Connection& db, KernelId kernel, std::span<const Alias> aliases) {
  Rows row = db.query(std::string(kSelectNames) + " WHERE kernel_id = ?", kernel);
  if (!row.next()) fail(ErrorKind::NotFound, "no kernel has the id {}", raw(kernel));
  return name_in(db, row, aliases);
}

void add_trace_facts(Connection& db, RunId run, KernelId kernel, std::span<const std::string> communication,
                     gpu::KernelName& name) {
  Rows row = db.query(R"(
      SELECT operator_name, communicates FROM _reports CROSS JOIN _traced_kernels USING (report_id)
      WHERE run_id = ? AND kernel_id = ?)",
                      run, kernel);
  const bool is_listed = row.next();
  name.operator_name = is_listed ? row.text(0) : "";
  name.communicates =
      (is_listed && row.get<bool>(1)) ||
      std::ranges::any_of(communication, [&](const std::string& it) { return name.fits(it); });
}

std::map<KernelId, std::string> label_kernels(Connection& db, std::span<const KernelId> kernels) {
  NamedKernels some;
  for (const KernelId kernel : std::set(kernels.begin(), kernels.end()))
    some.add(kernel, read_kernel_name(db, kernel));
  return some.labels();
}

std::map<KernelId, std::string> label_all_kernels(Connection& db) { return all_named_kernels(db).labels(); }

std::vector<std::string> alias_warnings(Connection& db, std::span<const Alias> aliases) {
  if (aliases.empty()) return {};
  NamedKernels all = all_named_kernels(db);
  for (Rows row = db.query("SELECT namespace, name, kind FROM _event_names"); row.next();)
    all.add({}, gpu::name_event(row.text(0), row.text(1), row.text(2)));
  return gpu::alias_warnings(aliases, all.pointers);
}

}  // namespace profdb::db
