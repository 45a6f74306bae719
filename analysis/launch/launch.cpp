#include "analysis/launch/launch.h"

#include <array>

#include "base/fail.h"
#include "base/text.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"

namespace profdb::analysis {
namespace {

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool names_a_kernel(db::Connection& db, std::string_view text) {
  return db.find<int>("SELECT 1 FROM kernels WHERE kernel_matches(kernel_id, ?)", text).has_value();
}

std::optional<RunId> run_named(db::Connection& db, std::string_view text) {
  try {
    return db::find_run(db, text);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound || db::steps_before_latest(text).value_or(0) > 0) throw;
    return std::nullopt;
  }
}

struct Request {
  std::optional<RunId> run;
  std::string_view launch;  ///< An id, a kernel, or empty.
};

/// Kernels have "::" in their names and runs may have ":", so the database decides where the run's name ends.
Request parse(db::Connection& db, std::string_view text) {
  if (text.empty() || is_number(text) || names_a_kernel(db, text)) return {std::nullopt, text};
  if (const auto run = run_named(db, text)) return {run, {}};
  std::optional<std::size_t> lone_colon;
  for (std::size_t at = text.size(); at-- > 1;) {
    if (text[at] != ':' || text[at - 1] == ':' || text.substr(at).starts_with("::")) continue;
    if (const auto run = run_named(db, trim(text.substr(0, at)))) return {run, trim(text.substr(at + 1))};
    if (!lone_colon) lone_colon = at;
  }
  if (lone_colon) db::find_run(db, text.substr(0, *lone_colon));  // throws, with the runs of similar names
  return {std::nullopt, text};
}

[[noreturn]] void fail_to_find(db::Connection& db, const Request& request) {
  const std::string where =
      request.run ? fmt::format("the run '{}'", db::run_name(db, *request.run)) : "the database";
  if (request.launch.empty()) fail(ErrorKind::NotFound, "{} has no launches", where);
  if (is_number(request.launch))
    fail(ErrorKind::NotFound, "{} has no action {}; `profdb actions` lists them", where, request.launch);
  const auto names =
      request.run ? db.list<std::string>("SELECT DISTINCT name FROM actions WHERE run_id = ?", request.run)
                  : db.list<std::string>("SELECT name FROM kernels UNION SELECT name FROM runs");
  fail(ErrorKind::NotFound, "{} has no kernel named '{}'; {}", where, request.launch,
       did_you_mean(request.launch, names, "`profdb kernels` lists them", "'"));
}

KernelId kernel_of(db::Connection& db, ActionId action) {
  const auto kernel = db.find<KernelId>("SELECT kernel_id FROM actions WHERE action_id = ?", action);
  if (!kernel) fail(ErrorKind::NotFound, "the database has no action {}", raw(action));
  return *kernel;
}

}  // namespace

std::string FoundLaunch::choice(std::string_view text) const {
  return fmt::format("'{}' names {} launches{} in its run; action {} is {}", trim(text), launches,
                     kernels > 1 ? fmt::format(" of {} kernels", kernels) : "", raw(action),
                     chosen_device.empty() ? "the longest" : "on " + chosen_device);
}

FoundLaunch find_launch(db::Connection& db, std::string_view text, std::optional<RunId> run,
                        std::optional<ActionId> beside) {
  const Request request = run ? Request{run, trim(text)} : parse(db, trim(text));
  const std::string_view condition =
      request.launch.empty() ? "?1 = ''"
      : is_number(request.launch)
          ? "a.action_id = ?1"
          : "a.kernel_id IN (SELECT kernel_id FROM kernels WHERE kernel_matches(kernel_id, ?1))";
  if (!request.run) {
    run = db.find<RunId>(fmt::format(R"(
        SELECT run_id FROM runs r WHERE EXISTS (SELECT 1 FROM actions a WHERE a.run_id = r.run_id AND {})
        ORDER BY time DESC, run_id DESC LIMIT 1)",
                                     condition),
                         request.launch);
  }
  db::Rows row = db.query(fmt::format(R"(
      WITH named AS (
        SELECT action_id, kernel_id, name, duration_ns, iif(workload IN ('benchmark', 'compiled'), device, NULL) AS device
        FROM actions a WHERE {} AND a.run_id = ?2),
      chosen AS MATERIALIZED (
        SELECT action_id, device FROM named
        ORDER BY coalesce(device = (SELECT device FROM actions WHERE action_id = ?3), 0) DESC, duration_ns DESC, action_id LIMIT 1)
      SELECT (SELECT action_id FROM chosen), count(*), count(DISTINCT kernel_id), count(DISTINCT name),
        iif(count(DISTINCT device) > 1, (SELECT device FROM chosen), '')
      FROM named)",
                                      condition),
                          request.launch, request.run ? request.run : run, beside);
  if (!row.next() || row.is_null(0)) fail_to_find(db, request);
  return {row.get<ActionId>(0),    row.get<std::size_t>(1), row.get<std::size_t>(2),
          row.get<std::size_t>(3), request.launch.empty(),  row.get<std::string>(4)};
}

void split_off_run(db::Connection& db, std::string& text, std::string& run) {
  if (!run.empty()) return;
  const Request request = parse(db, trim(text));
  if (!request.run) return;
  run = db::run_name(db, *request.run);
  text = std::string(request.launch);
}

LaunchInfo describe_launch(db::Connection& db, ActionId action, std::optional<ActionId> other) {
  const std::array kernels = {kernel_of(db, action), kernel_of(db, other.value_or(action))};
  db::Rows row = db.query(R"(
      SELECT a.name, a.demangled_name, a.workload, r.run_id, r.name, r.commit_id, r.branch, r.time,
        p.path, a.idx, a.device,
        a.grid_x || ' x ' || a.grid_y || ' x ' || a.grid_z,
        a.block_x || ' x ' || a.block_y || ' x ' || a.block_z,
        (SELECT group_concat(name, ' / ')
         FROM (SELECT name FROM nvtx_ranges WHERE action_id = ?1 ORDER BY domain, kind, depth)),
        a.duration_ns, a.debug_build
      FROM actions a JOIN runs r USING (run_id) JOIN reports p USING (report_id) WHERE a.action_id = ?1)",
                          action);
  row.next();
  const auto text = [&](int column) { return row.get<std::string>(column); };
  return {.action = action,
          .name = text(0),
          .label = db::label_kernels(db, kernels).at(kernels.front()),
          .signature = text(1),
          .workload = text(2),
          .run = {row.get<RunId>(3), text(4), text(5), text(6), text(7)},
          .report = text(8),
          .index = row.integer(9),
          .device = text(10),
          .grid = text(11),
          .block = text(12),
          .nvtx = text(13),
          .duration_ns = row.get<std::optional<double>>(14),
          .debug_build = row.integer(15) != 0,
          .properties = db.map<std::string, std::string>(
              "SELECT name, value FROM action_properties WHERE action_id = ?", action)};
}

}  // namespace profdb::analysis
