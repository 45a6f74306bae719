#include "profdb/ingest.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <new>

#include "base/notice.h"
#include "base/option_name.h"
#include "base/text.h"
#include "base/time.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/checkpointer.h"
#include "db/store/reports.h"
#include "db/store/runs.h"
#include "db/store/upkeep/edit.h"
#include "db/store/writer/metric_names.h"
#include "db/store/writer/report_writer.h"
#include "ingest/file_list.h"
#include "ingest/rank.h"
#include "ingest/read_ahead.h"
#include "ingest/run_clock.h"
#include "profdb/database.h"

namespace profdb {
namespace ingest {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostWarningsPerFile = 10;

IngestResult failed(const fs::path& path, std::string_view cause) {
  return {.path = path, .error = fmt::format("{}: {}", path.string(), cause)};
}

/// `--partial` may have met this file while the profiler was still writing it.
std::optional<std::string> run_with_earlier_part(db::Connection& db, ReportId report) {
  return db.find<std::string>(R"(
      SELECT r.name FROM reports now, reports old JOIN runs r ON r.run_id = old.run_id
      WHERE now.report_id = ? AND old.partial AND old.path = now.path AND old.time IS now.time
        AND old.bytes < now.bytes)",
                              report);
}

/// Why `options` seem to be about another build than the run's. A job whose profiler failed may well have
/// found the file of the job before.
std::optional<std::string> contradiction(db::Connection& db, RunId run, const RunOptions& options) {
  db::Rows row = db.query("SELECT name, commit_id, branch FROM runs WHERE run_id = ?", run);
  row.next();
  const std::pair<const char*, std::string_view> given[] = {
      {"name", options.name}, {"commit", options.commit}, {"branch", options.branch}};
  for (int column = 0; column < 3; ++column) {
    const auto& [field, value] = given[column];
    if (value.empty() || row.is_null(column) || row.text(column) == value) continue;
    return fmt::format("the run that has this content has the {} '{}', not '{}'", field, row.text(column),
                       value);
  }
  return std::nullopt;
}

/// Whether they give a commit, branch, time or tag.
bool describes_run(const RunOptions& options) {
  return !options.commit.empty() || !options.branch.empty() || !options.time.empty() || !options.tags.empty();
}

/// The result for a file whose content is stored already. What `options` say about its run is applied, inside
/// the caller's transaction, or a warning says why not.
IngestResult skip_known_content(db::Connection& db, const fs::path& path, const db::StoredReport& known,
                                const RunOptions& options) {
  IngestResult result{path, IngestResult::Status::Skipped, known.id, db::run_name(db, known.run)};
  if (!describes_run(options)) return result;
  if (const std::optional<std::string> reason = contradiction(db, known.run, options)) {
    result.warnings.push_back(fmt::format(
        "no commit, branch, time or tag was applied, because {}; `profdb edit` corrects a run", *reason));
    return result;
  }
  const Edit done = db::edit_run(
      db, known.run,
      {.commit = options.commit, .branch = options.branch, .time = options.time, .tags = options.tags});
  std::vector<std::string> changes;
  for (const Edit::Change& change : done.changes) {
    changes.push_back(fmt::format("{} '{}'{}", change.field, change.after.value_or(""),
                                  change.before ? fmt::format(" (it was '{}')", *change.before) : ""));
  }
  if (!changes.empty()) notify(fmt::format("the run '{}' now has {}", result.run, join(changes, ", ")));
  return result;
}

/// What the files of one ingest have in common.
struct Destination {
  db::Connection& db;
  const IngestOptions& options;
  db::MetricNames names{db};
  std::optional<db::StoredModules> modules;
};

/// The runs of a history begin with the name that was given.
std::string default_name(const fs::path& path, const db::ReportInfo& info, const RunOptions& given) {
  if (!info.run.name.empty()) return given.name.empty() ? info.run.name : given.name + '-' + info.run.name;
  return path == "-" ? "stdin" : (path.extension() == ".gz" ? path.stem() : path).stem().string();
}

IngestResult store_report(Destination& to, const fs::path& path, FileStream& stream,
                          const std::function<void(double)>& on_progress) {
  db::Connection& db = to.db;
  std::optional<db::ReportInfo> info = stream.info();
  if (!info) return failed(path, *stream.error());
  info->path = path.string();
  RunOptions run_options = to.options.run;
  if (stream.report_count() > 1) {
    if (!run_options.commit.empty() || !run_options.time.empty()) {
      return failed(
          path,
          fmt::format("it is a history, whose runs have their own commits and times; leave out {} and {}",
                      option_name("commit"), option_name("time")));
    }
    run_options.name.clear();
  } else if (const std::string& build = run_options.name.empty() ? run_options.commit : run_options.name;
             info->may_repeat && !build.empty()) {
    info->digest = Hasher().append(info->digest.view()).field(build).digest();
  }

  // Asked twice: first without waiting for other writers, then with none of them able to come between.
  std::optional<db::Transaction> transaction;
  std::optional<db::StoredReport> known = db::find_report(db, info->digest.view());
  if (!known || describes_run(run_options)) {
    transaction.emplace(db);
    known = db::find_report(db, info->digest.view());
  }
  if (known) {
    IngestResult skipped = skip_known_content(db, path, *known, run_options);
    if (transaction) transaction->commit();
    return skipped;
  }

  if (info->traits.is_compiled)
    stream.offer(to.modules ? *to.modules : to.modules.emplace(db::recent_modules(db)));
  const RunId run = db::open_run(db, run_options, default_name(path, *info, to.options.run), info->unix_time);
  if (to.options.takes_commit_from_file) db::complete_run(db, run, info->run);
  const RunClock clock(db, run, *info);
  const ReportId report = db::create_report(db, run, *info);
  db::ReportWriter writer(db, report, &to.names);
  while (FileStream::Batch* batch = stream.next()) {
    for (db::Record& record : batch->records) {
      clock.adjust(record);
      writer.add(record);
    }
    on_progress(batch->progress);
  }
  if (const auto error = stream.error()) return failed(path, *error);
  writer.finish();

  IngestResult result{path,
                      IngestResult::Status::Stored,
                      report,
                      db::run_name(db, run),
                      writer.action_count(),
                      writer.event_count()};
  if (info->traits.is_benchmark) result.action_noun = "benchmark result";
  if (info->traits.is_compiled) result.action_noun = "compiled kernel";
  result.warnings = db::warnings_of(db, report);
  result.warnings.resize(std::min(result.warnings.size(), kMostWarningsPerFile));
  if (const auto earlier = run_with_earlier_part(db, report)) {
    result.warnings.push_back(
        fmt::format("the run '{}' has a partial copy of this file, whose launches now count twice; "
                    "`rm` that run, and ingest again",
                    *earlier));
  }
  transaction->commit();
  return result;
}

IngestResult store(Destination& to, const fs::path& path, FileStream& stream,
                   const std::function<void(double)>& on_progress) {
  using enum IngestResult::Status;
  IngestResult all = store_report(to, path, stream, on_progress);
  for (std::size_t i = 1; all.status != Failed && i < stream.report_count(); ++i) {
    IngestResult one = store_report(to, path, stream, on_progress);
    if (all.status == Stored && one.status == Skipped) continue;
    if (all.status == one.status) {
      one.runs += all.runs;
      one.actions += all.actions;
    }
    all = std::move(one);
  }
  return all;
}

}  // namespace
}  // namespace ingest

std::vector<IngestResult> ingest_files(const Database& database,
                                       const std::vector<std::filesystem::path>& paths,
                                       const IngestOptions& options) {
  using namespace ingest;
  db::Connection& db = db::connection_of(database);
  if (!options.run.time.empty()) parse_time(options.run.time);  // refuse a bad one before any work
  check_rank_options(options);

  const auto [files, refused, notices] = list_files(paths, db.path());
  std::vector<IngestResult> results;
  for (const auto& [path, cause] : refused) results.push_back(failed(path, cause));
  if (options.on_notice) std::for_each(notices.begin(), notices.end(), options.on_notice);
  if (options.on_file) std::for_each(results.begin(), results.end(), options.on_file);

  Destination destination{db, options};
  db::Checkpointer checkpointer(db.path());
  ReadAhead read_ahead(files, options);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto on_progress = [&](double of_file) {
      if (options.on_progress)
        options.on_progress((static_cast<double>(i) + of_file) / static_cast<double>(files.size()));
    };
    FileStream& stream = read_ahead.advance();
    try {
      results.push_back(store(destination, files[i], stream, on_progress));
    } catch (const std::bad_alloc&) {
      results.push_back(failed(files[i], kOutOfMemory));
    }
    if (results.back().status == IngestResult::Status::Stored && i + 1 < files.size()) checkpointer.notify();
    if (options.on_file) options.on_file(results.back());
    on_progress(1);
  }
  kernels::update_pairs(db);
  return results;
}

}  // namespace profdb
