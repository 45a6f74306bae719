#include "gate/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "analysis/sides/branch.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/time.h"
#include "db/kernels/predecessors.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"

namespace profdb::gating {
namespace {

namespace fs = std::filesystem;
using Status = IngestResult::Status;

/// A result is posted where the runner's folders are nobody's business.
std::string without_folder(std::string text, const fs::path& folder) {
  for (const std::string& prefix : {folder.string(), weakly_canonical(folder).string()})
    text = replace_all(text, prefix + '/', "");
  return text;
}

RunInfo run_named(db::Connection& db, const std::string& name) {
  return analysis::select_runs(db, "WHERE name = ?", name).at(0);
}

void update_run(db::Connection& db, RunOptions options, std::string_view outcome) {
  options.tags[std::string(analysis::kGateTag)] = outcome;
  db::open_run(db, options, options.name, std::nullopt);
}

}  // namespace

std::string unique_name(const Origin& origin) {
  constexpr std::size_t kRandomDigits = 6;
  std::string start =
      origin.commit.empty() ? "gate" : origin.commit.substr(0, analysis::kShortestAbbreviation);
  std::ranges::replace_if(start, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return fmt::format("{}-{}", start, random_digest().hex().substr(0, kRandomDigits));
}

Build::Build(Role role, std::string name, Origin origin, const Database& database, const GateOptions& options,
             Folder& folder)
    : role_(role),
      name_(std::move(name)),
      origin_(std::move(origin)),
      database_(database),
      db_(db::connection_of(database)),
      options_(options),
      folder_(folder) {}

bool Build::measure(const Profile& profile, const analysis::Commits& other_side) {
  const std::string name = fmt::format("{}-{}", name_, ++attempts_);
  const fs::path folder = folder_.path() / name;
  create_directory(folder);
  const fs::path output = folder_.for_command(role_ == Role::Baseline) / name / "profile";
  if (const std::string failure = profile(output); !failure.empty()) throw NotMeasured(failure);

  const std::vector<IngestResult> results = ingest(folder, name);
  if (const auto bad = std::ranges::find(results, Status::Failed, &IngestResult::status);
      bad != results.end()) {
    throw NotMeasured(without_folder(bad->error, folder));
  }
  // Files of one attempt may be equal to each other, as those of idle ranks are.
  const auto known = std::ranges::find_if(results, [&](const IngestResult& it) { return it.run != name; });
  if (known != results.end()) {
    if (std::ranges::count(results, known->run, &IngestResult::run) == std::ssize(results))
      return adopt(*known, other_side);
    throw NotMeasured(fmt::format("{} is not a new measurement: the run '{}' has the same file",
                                  known->path.filename().string(), known->run));
  }
  runs_.push_back(run_named(db_, name));
  runs_.back().commit = origin_.commit;
  runs_.back().branch = origin_.branch;
  new_runs_.push_back(name);
  return true;
}

std::vector<IngestResult> Build::ingest(const fs::path& folder, const std::string& run) const {
  const std::optional<fs::path> output = output_in(folder);
  if (!output) throw NotMeasured(kLeftNoFile);
  std::vector<IngestResult> results =
      ingest_files(database_, {*output},
                   {.run = {.name = run}, .device = options_.device, .takes_commit_from_file = false});
  if (std::ranges::count(results, Status::Stored, &IngestResult::status) > 0) {
    db::Transaction transaction(db_);
    update_run(db_, {.name = run, .time = format_time(current_time())}, analysis::kGateUnfinished);
    transaction.commit();
  }
  for (const IngestResult& result : results) {
    for (const std::string& warning : result.warnings) {
      if (options_.on_notice)
        options_.on_notice(fmt::format("warning: {}: {}", result.path.filename().string(), warning));
    }
  }
  if (std::error_code ignored; !folder_.is_kept()) remove_all(folder, ignored);
  return results;
}

/// A job that is tried again may hand in the file of its first try, from a cache. That is still this build's.
bool Build::adopt(const IngestResult& known, const analysis::Commits& other_side) {
  const RunInfo run = run_named(db_, known.run);
  if (analysis::has_run(runs_, run.id)) return false;

  const bool is_of_other_side = std::ranges::any_of(
      other_side, [&](const analysis::Runs& runs) { return analysis::has_run(runs, run.id); });
  const bool commits_are_known = !run.commit.empty() && !origin_.commit.empty();
  if (!analysis::is_same_commit(run.commit, origin_.commit) && (is_of_other_side || commits_are_known)) {
    throw NotMeasured(fmt::format("{} is not a measurement of this build: the run '{}'{} has the same file",
                                  known.path.filename().string(), run.name,
                                  run.commit.empty() ? "" : " of commit " + run.short_commit()));
  }
  runs_.push_back(run);
  return true;
}

void Build::publish(std::string_view outcome, std::map<std::string, std::string> tags) {
  tags.insert(options_.tags.begin(), options_.tags.end());
  // Without a commit, the next try could not tell these runs from an earlier build's, and would pass against
  // them.
  const bool joins_branch = !origin_.commit.empty() || outcome != analysis::kGateFailed;
  db::Transaction transaction(db_);
  for (const std::string& name : new_runs_) {
    update_run(
        db_,
        {.name = name, .commit = origin_.commit, .branch = joins_branch ? origin_.branch : "", .tags = tags},
        outcome);
  }
  transaction.commit();
  kernels::update_pairs(db_);
}

Side Build::side() const {
  const bool needs_name = runs_.size() == 1 && origin_.commit.empty();
  std::vector<std::string> details = {needs_name ? "run " + runs_.front().name
                                                 : count_of(runs_.size(), "run")};
  if (!origin_.commit.empty())
    details.push_back("commit " + RunInfo{.commit = origin_.commit}.short_commit());
  if (!origin_.branch.empty()) details.push_back("branch " + origin_.branch);
  if (origin_.has_uncommitted_changes) details.emplace_back("uncommitted changes");
  Side side{fmt::format("{} ({})", role_ == Role::Baseline ? "the baseline's build" : "this build",
                        join(details, ", ")),
            runs_};
  std::ranges::sort(side.runs, analysis::is_older);
  return side;
}

}  // namespace profdb::gating
