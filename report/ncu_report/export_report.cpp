#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/query/kernel_names.h"
#include "profdb/export_report.h"
#include "report/escape.h"
#include "report/ncu_report/encoding.h"
#include "report/print.h"
#include "report/results/results.h"

namespace profdb {
namespace {

struct Launch {
  ActionId id;
  ReportId report;
  KernelId kernel;
};

/// Each once, in the order that they were asked for.
std::vector<Launch> choose_launches(const Database& database, ExportReportOptions options) {
  const int ways = int{!options.runs.empty()} + int{!options.reports.empty()} + int{!options.actions.empty()};
  if (ways > 1) {
    fail(ErrorKind::InvalidArgument, "give only one of {}, {} and {}; each can name several",
         option_name("run"), option_name("report"), option_name("action"));
  }
  if (ways == 0) options.runs = {"latest"};

  std::vector<Launch> launches;
  std::set<ActionId> seen;
  const auto add = [&](std::string_view column, std::int64_t id) {
    db::Rows row =
        db::connection_of(database).query(fmt::format(
                                              R"(SELECT action_id, report_id, kernel_id FROM actions
               WHERE {} = ? AND workload NOT IN ('benchmark', 'compiled') ORDER BY report_id, idx)",
                                              column),
                                          id);
    bool found = false;
    for (; row.next(); found = true) {
      if (seen.insert(row.get<ActionId>(0)).second)
        launches.push_back({row.get<ActionId>(0), row.get<ReportId>(1), row.get<KernelId>(2)});
    }
    return found;
  };
  for (const std::string& run : options.runs) {
    if (!add("run_id", raw(database.find_run(run))))
      fail(ErrorKind::NotFound, "the run '{}' has no launches", run);
  }
  for (const ReportId report : options.reports) {
    database.report(report);  // throws if there is none
    if (!add("report_id", raw(report))) fail(ErrorKind::NotFound, "report {} has no launches", raw(report));
  }
  for (const ActionId action : options.actions) {
    if (!add("action_id", raw(database.action(action)->id())))
      fail(ErrorKind::NotFound, "action {} is no launch", raw(action));
  }
  return launches;
}

void keep_kernel(db::Connection& db, const std::string& name, std::vector<Launch>& launches) {
  const std::vector<KernelId> picked = db::find_kernels(db, name);
  const std::set<KernelId> kernels(picked.begin(), picked.end());
  std::erase_if(launches, [&](const Launch& launch) { return !kernels.contains(launch.kernel); });
  if (launches.empty()) fail(ErrorKind::NotFound, "none of these launches is of the kernel '{}'", name);
}

/// Each completes the sentence "The run 'name' ...".
std::vector<std::string> lacks_of(const db::ArchivedReport& report) {
  std::vector<std::string> lacks;
  if (report.info.format != "ncu-rep") {
    lacks.emplace_back(
        "was not read from a Nsight Compute report, so it lacks sections and code; its metrics are on the "
        "Raw page");
  } else if (!report.machine) {
    lacks.emplace_back(
        "was stored in database format 1, so it lacks the attributes of all GPUs but one, the addresses of "
        "global variables, the look of rules' tables, the marks of some sampled metrics, NVTX range ids and "
        "category "
        "names, and other threads' NVTX ranges");
  }
  if (report.thinned)
    lacks.emplace_back("was thinned, so it lacks SASS, PTX, and the values of each instruction or sample");
  if (report.info.partial)
    lacks.emplace_back("was read from a file that was cut short, so it lacks the last launches");
  if (report.had_unknown_results) lacks.emplace_back("lacks results of a kind that profdb does not know");
  return lacks;
}

std::vector<std::string> describe_lacks(db::Connection& db, const std::vector<Launch>& launches) {
  std::set<ReportId> reports;
  std::map<std::string, std::set<std::string>> runs_by_lack;
  for (const Launch& launch : launches) {
    if (!reports.insert(launch.report).second) continue;
    const db::ArchivedReport report = db::read_archived_report(db, launch.report);
    for (const std::string& lack : lacks_of(report)) runs_by_lack[lack].insert(report.run);
  }
  std::vector<std::string> sentences;
  for (const auto& [lack, runs] : runs_by_lack) {
    for (const std::string& run : runs) sentences.push_back(fmt::format("The run '{}' {}.", run, lack));
  }
  if (reports.size() > 1) {
    sentences.push_back(
        fmt::format("The Session page describes only the first of {} reports.", reports.size()));
  }
  return sentences;
}

}  // namespace

ExportedReport export_report(const Database& database, const std::filesystem::path& output,
                             const ExportReportOptions& options) {
  if (to_lower(output.extension().string()) == ".ncu-repz") {
    fail(ErrorKind::InvalidArgument, "{}: the report is not compressed; end its name with .ncu-rep",
         output.string());
  }
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  std::vector<Launch> launches = choose_launches(database, options);
  if (!options.kernel.empty()) keep_kernel(db, options.kernel, launches);
  ExportedReport exported{.path = output, .launches = launches.size(), .lacks = describe_lacks(db, launches)};

  // Whoever opens the file later finds what it lacks among its comments.
  db::ArchivedReport first = db::read_archived_report(db, launches.front().report);
  for (const std::string& lack : exported.lacks) {
    std::string& comments = first.info.properties["comments"];
    comments.append(comments.empty() ? "" : "\n").append(lack);
  }

  const std::shared_ptr<db::ObjectStore> store = db::store_of(database).shared_from_this();
  std::vector<db::ActionRef> actions;
  for (const Launch& launch : launches) actions.push_back({store, launch.id});
  OutputFile file(output, db.path());
  report::ncu::write_report(file, first, actions);
  exported.bytes = file.commit();
  return exported;
}

void report::print(Output& out, const ExportedReport& exported, Format format) {
  Json json = json_of(exported);
  if (format == Format::Json) return print_document(out, json);
  json["lacks"] = join(exported.lacks, " ");
  if (format == Format::Csv) return print_objects(out, format, json, Json::array({json}));
  const auto say = [&](std::string_view line) {
    out.print(format == Format::Markdown ? for_markdown(line) + "\n\n" : for_terminal(line) + "\n");
  };
  say(fmt::format("Wrote {} to {}.", count_of(exported.launches, "launch", "launches"),
                  exported.path.string()));
  std::ranges::for_each(exported.lacks, say);
}

}  // namespace profdb
