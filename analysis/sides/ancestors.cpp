#include "analysis/sides/ancestors.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/git.h"
#include "base/text.h"

namespace profdb::analysis {
namespace {

/// Each by its place, which is 0 for the commit itself. Empty if git does not know the commit.
std::map<std::string, std::size_t> ancestors_of(const std::string& commit) {
  const std::string name = commit + "^{commit}";
  const auto listed = git({"rev-list", "--topo-order", "--max-count=100000", "--end-of-options", name, "--"});
  std::map<std::string, std::size_t> places;
  if (!listed) return places;
  for (const std::string_view id : split(*listed, '\n')) places.emplace(id, places.size());
  // A shallow clone hides the parents from that list. One of a pull request's merge commit is its target.
  constexpr std::string_view kParent = "parent ";
  const std::string text = git({"cat-file", "commit", listed->substr(0, listed->find('\n'))}).value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty()) break;
    if (line.starts_with(kParent)) places.emplace(line.substr(kParent.size()), places.size());
  }
  return places;
}

}  // namespace

void keep_ancestors(NamedRuns& named, const std::string& commit, const std::string& branch,
                    WithoutAncestor without) {
  const auto newest = std::ranges::find_if(named.commits.rbegin(), named.commits.rend(),
                                           [](const Runs& runs) { return !runs.front().commit.empty(); });
  if (named.kind != "branch" || commit.empty() || newest == named.commits.rend()) return;

  const std::map<std::string, std::size_t> places = ancestors_of(commit);
  std::map<std::size_t, Runs, std::greater<>> ancestors;
  for (const Runs& runs : named.commits) {
    const auto found = places.lower_bound(runs.front().commit);
    if (found != places.end() && is_same_commit(found->first, runs.front().commit))
      ancestors[found->second] = runs;
  }
  // The commit's own runs are no baseline for it, so they alone do not show that git can tell.
  const bool has_other =
      std::ranges::any_of(ancestors, [&](const auto& it) { return it.first > 0 || named.name != branch; });
  const bool is_sure =
      has_other || (!places.empty() && !git_is_shallow() && git_has_commit(newest->front().commit));
  if (has_other || (is_sure && without == WithoutAncestor::KeepNone)) {
    for (const Runs& runs : std::exchange(named.commits, {})) {
      for (const RunInfo& run : runs) {
        if (!run.commit.empty()) named.later.insert(run.id);
      }
    }
    for (auto& [place, runs] : ancestors) {
      for (const RunInfo& run : runs) named.later.erase(run.id);
      named.commits.push_back(std::move(runs));
    }
    if (!has_other) named.caveat = "none of its commits with runs is an ancestor of this one";
    return;
  }

  // Within one branch, the order of the runs is nearly as good.
  if (named.name == branch) {
    const auto own = std::ranges::find_if(
        named.commits, [&](const Runs& runs) { return is_same_commit(runs.front().commit, commit); });
    if (own != named.commits.end()) named.commits.erase(own + 1, named.commits.end());
    return;
  }
  named.caveat = fmt::format(
      "{}, so the baseline is the newest commit that has runs, and may have changes that the candidate lacks",
      is_sure ? "no ancestor of the candidate has runs"
      : places.empty()
          ? "git cannot tell the candidate's ancestors in this folder"
          : "git cannot tell the candidate's ancestors without the whole history (fetch-depth: 0)");
}

}  // namespace profdb::analysis
