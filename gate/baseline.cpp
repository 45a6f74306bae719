#include "gate/baseline.h"

#include <fmt/format.h>

#include "analysis/compare/exemptions.h"
#include "analysis/sides/ancestors.h"
#include "base/git.h"
#include "base/output_file.h"
#include "base/ranges.h"
#include "profdb/error.h"

namespace profdb::gating {
namespace {

using analysis::branch_named;
using analysis::NamedRuns;
using analysis::Runs;

/// For those who name no branches: all runs are one line of history, less those that a gate turned down.
NamedRuns whole_history(db::Connection& db) {
  Runs runs = analysis::select_runs(db, "");
  std::erase_if(runs, [&](const RunInfo& run) { return analysis::is_set_aside(db, run); });
  return {"branch", "", {}, analysis::group_by_commit(runs)};
}

/// A feature branch is held against the main one. Against its own last push, a slowdown would pass the next
/// time.
NamedRuns default_baseline(db::Connection& db, const Origin& origin) {
  if (!origin.target_branch.empty()) return branch_named(db, origin.target_branch);
  if (const auto main = analysis::main_branch(db, origin.default_branch)) return branch_named(db, *main);
  return origin.branch.empty() ? whole_history(db) : branch_named(db, origin.branch);
}

}  // namespace

NamedRuns name_baseline(db::Connection& db, const std::string& text, const Origin& origin,
                        bool may_be_missing) {
  const auto may_be_branch = [&](std::string_view name) {
    return may_be_missing || name == origin.branch || name == origin.target_branch ||
           !db.find<bool>("SELECT 1 FROM runs");
  };
  NamedRuns named =
      text.empty() ? default_baseline(db, origin) : analysis::find_named_runs(db, text, may_be_branch);
  analysis::keep_ancestors(named, origin.has_uncommitted_changes ? "HEAD" : origin.commit, origin.branch,
                           analysis::WithoutAncestor::KeepNone);
  return named;
}

std::optional<std::vector<std::string>> acceptances_at_merge_base(const Origin& origin,
                                                                  const std::filesystem::path& config,
                                                                  const std::filesystem::path& scratch) {
  std::vector<std::string> branches = analysis::main_branch_names(origin.default_branch);
  if (!origin.target_branch.empty()) branches.insert(branches.begin(), origin.target_branch);
  std::optional<std::string> base;
  for (const std::string& name : branches) {
    for (const char* prefix : {"refs/remotes/origin/", "refs/heads/"}) {
      if (!base) base = git({"merge-base", "HEAD", prefix + name});
    }
  }
  if (!base) return std::nullopt;
  // A commit of the main branch is measured against the one before it.
  if (base == git({"rev-parse", "HEAD"}) && !origin.has_uncommitted_changes) *base += "^";
  if (!git_has_commit(*base)) return std::nullopt;
  const std::filesystem::path file = config.empty() ? analysis::kDefaultConfig : proximate(config);
  const std::optional<std::string> text = git({"show", fmt::format("{}:./{}", *base, file.string())});
  if (!text) return std::vector<std::string>();
  write_file(scratch, *text);
  std::vector<std::string> ids;
  try {
    ids = each_of(analysis::read_settings(scratch).accepted, analysis::id_of);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file with a mistake excused nothing
  }
  remove(scratch);
  return ids;
}

}  // namespace profdb::gating
