#include "db/query/listings.h"

#include <fmt/format.h>

#include "db/objects/object_store.h"
#include "db/query/kernel_names.h"
#include "db/store/id_list.h"
#include "db/store/stored_value.h"

namespace profdb {
namespace db {
namespace {

constexpr std::string_view kRunListing = R"(
  SELECT run_id, name, time, commit_id, branch, (SELECT count(*) FROM _reports r WHERE r.run_id = u.run_id) AS reports,
    (SELECT coalesce(sum(launches), 0) FROM _run_kernels k WHERE k.run_id = u.run_id) AS actions,
    (SELECT sum(total_ns) FROM _run_kernels k WHERE k.run_id = u.run_id) AS total_ns,
    (SELECT group_concat(DISTINCT nullif(device, ''))
     FROM (SELECT device FROM _run_kernels k WHERE k.run_id = u.run_id ORDER BY report_id, idx)) AS devices,
    (SELECT group_concat(key || '=' || value, ' ') FROM _run_tags t WHERE t.run_id = u.run_id) AS tags{}
  FROM _runs u WHERE run_id IN (SELECT value FROM json_each(?)) ORDER BY time, run_id)";

constexpr std::string_view kKernelListing = R"(
  SELECT k.kernel_id, {} AS name, count(DISTINCT r.run_id) AS runs, count(*) AS launches,
    sum(a.duration_ns) AS total_ns, median(a.duration_ns) AS median_ns, k.demangled_name{}
  FROM _actions a
  JOIN _reports r USING (report_id)
  JOIN _kernels k USING (kernel_id)
  WHERE {} AND a.kernel_id IN (
    SELECT kernel_id FROM _kernels
    WHERE instr(lower(name || ' ' || demangled_name), lower(?)) OR kernel_matches(kernel_id, ?))
  GROUP BY k.kernel_id
  ORDER BY total_ns DESC, k.name)";

constexpr std::string_view kNameForPeople =
    "kernel_label(k.kernel_id) || iif(max(a.debug_build), iif(min(a.debug_build), ' [debug build]', ' [some "
    "debug builds]'), '')";
constexpr std::string_view kColumnsForPrograms =
    ", k.stable_name, kernel_label(k.kernel_id) AS label, max(a.debug_build) AS debug_build";

// Its joins go in the order of its rows, so that the first are printed before the last are read.
constexpr std::string_view kActionListing =
    R"(SELECT a.action_id, u.name AS run, a.report_id, a.idx, {} AS name, a.duration_ns,
  (SELECT name FROM _devices d WHERE d.device_id = a.device_id) AS device,
  (SELECT group_concat(label, ' ') FROM (
     SELECT iif(domain = '<default domain>', '', domain || '@') ||
            iif(kind = 'push_pop', group_concat(name, '/') || '/', group_concat(name, ',')) AS label
     FROM (SELECT * FROM nvtx_ranges n WHERE n.action_id = a.action_id ORDER BY depth)
     GROUP BY domain, kind)) AS nvtx{}
FROM _runs u
CROSS JOIN _reports r ON r.run_id = u.run_id
CROSS JOIN _actions a ON a.report_id = r.report_id
CROSS JOIN _kernels k ON k.kernel_id = a.kernel_id
WHERE {}{}{}
ORDER BY u.time, u.run_id, r.report_id, a.idx)";

// Too wide for a table, but a program wants them.
constexpr std::string_view kMoreColumns =
    ",\n  u.run_id, a.kernel_id, k.demangled_name, k.mangled_name, k.stable_name, a.debug_build";
// These two need profdb's functions, so the explained statement goes without them.
constexpr std::string_view kLabelColumn = ", kernel_label(a.kernel_id) AS label";
constexpr std::string_view kLaunchLabel =
    "kernel_label(a.kernel_id) || iif(a.debug_build, ' [debug build]', '')";
constexpr std::string_view kKernelCondition = " AND a.kernel_id IN (SELECT value FROM json_each(?))";

template <class Item, class ToId>
std::string id_array(const std::vector<Item>& items, const ToId& id_of) {
  std::vector<std::int64_t> ids;
  for (const Item& item : items) ids.push_back(raw(std::invoke(id_of, item)));
  return json_ids(ids);
}

bool is_for_programs(Format format) { return format == Format::Csv || format == Format::Json; }

ActionSelection selection_of(const Database& database, const ListOptions& options) {
  return {.run = options.run.empty() ? std::nullopt : std::optional(database.find_run(options.run)),
          .nvtx = sql::NvtxFilter::parse(options.nvtx_include, options.nvtx_exclude)};
}

QueryResult read_listing(const Database& database, const Listing& listing) {
  QueryResult result;
  Rows row = listing.start(db::connection_of(database));
  for (int i = 0; i < row.column_count(); ++i) result.columns.push_back(row.column_name(i));
  while (row.next()) result.rows.push_back(cells_of(row));
  return result;
}

}  // namespace

Listing listing_of_runs(const Database& database, const RunFilter& filter, Format format) {
  const bool has_notes =
      format == Format::Json ||
      (format != Format::Csv && db::connection_of(database).query("SELECT 1 FROM run_notes").next());
  return {fmt::format(kRunListing, has_notes ? ", user_note AS note" : ""),
          {id_array(select_runs(database, filter), &Run::id)}};
}

Listing listing_of_kernels(const Database& database, const ListOptions& options, Format format) {
  const ActionSelection selection = selection_of(database, options);
  std::vector<Cell> values = selection.values();
  values.insert(values.end(), 2, options.kernel);
  const bool is_whole = is_for_programs(format);
  return {fmt::format(kKernelListing, is_whole ? "k.name" : kNameForPeople,
                      is_whole ? kColumnsForPrograms : "", selection.condition()),
          values, selection};
}

Listing listing_of_actions(const Database& database, const ListOptions& options, Format format,
                           bool is_portable) {
  ActionSelection selection = selection_of(database, options);
  selection.nvtx.portable_sql = is_portable;
  const ActionSelection of_any_run{.nvtx = selection.nvtx};
  std::vector<Cell> values = of_any_run.values();
  if (selection.run) values.insert(values.begin(), raw(*selection.run));
  if (!options.kernel.empty())
    values.emplace_back(id_array(find_kernels(db::connection_of(database), options.kernel), std::identity()));
  const bool is_whole = is_for_programs(format);
  const std::string more = is_whole ? fmt::format("{}{}", kMoreColumns, is_portable ? "" : kLabelColumn) : "";
  return {fmt::format(kActionListing, is_whole || is_portable ? "k.name" : kLaunchLabel, more,
                      selection.run ? "u.run_id = ? AND " : "", of_any_run.condition(),
                      options.kernel.empty() ? "" : kKernelCondition),
          values, selection};
}

}  // namespace db

QueryResult list_runs(const Database& database, const RunFilter& filter) {
  return db::read_listing(database, db::listing_of_runs(database, filter, Format::Json));
}

QueryResult list_kernels(const Database& database, const ListOptions& options) {
  return db::read_listing(database, db::listing_of_kernels(database, options, Format::Json));
}

QueryResult list_actions(const Database& database, const ListOptions& options) {
  return db::read_listing(database, db::listing_of_actions(database, options, Format::Json));
}

}  // namespace profdb
