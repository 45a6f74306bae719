#include "gate/origin.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "analysis/sides/branch.h"
#include "base/git.h"
#include "base/text.h"

namespace profdb::gating {
namespace {

/// The first of these that has a value.
std::string variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

std::string after_prefix(const std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : "";
}

std::string first_of(std::initializer_list<std::string> texts) {
  const auto* found = std::ranges::find_if(texts, [](const std::string& text) { return !text.empty(); });
  return found == texts.end() ? "" : *found;
}

Origin from_github() {
  const auto event = nlohmann::json::parse(std::ifstream(variable({"GITHUB_EVENT_PATH"})), nullptr, false);
  const auto field = [&](const char* path) {
    const nlohmann::json::json_pointer pointer(path);
    return event.contains(pointer) && event[pointer].is_string() ? event[pointer].get<std::string>() : "";
  };
  const std::string ref = variable({"GITHUB_REF"});
  const bool is_of_tag = ref.starts_with("refs/tags/") || variable({"GITHUB_REF_TYPE"}) == "tag";
  const std::string branch =
      is_of_tag
          ? ""
          : first_of({variable({"GITHUB_HEAD_REF", "GITHUB_REF_NAME"}), after_prefix(ref, "refs/heads/")});
  // A merge queue builds on a branch called gh-readonly-queue/TARGET/pr-12-COMMIT.
  const std::string queue = after_prefix(branch, "gh-readonly-queue/");
  return {.commit = variable({"GITHUB_SHA"}),
          .branch = branch,
          .target_branch = first_of({variable({"GITHUB_BASE_REF"}),
                                     after_prefix(field("/merge_group/base_ref"), "refs/heads/"),
                                     queue.substr(0, queue.rfind("/pr-"))}),
          .default_branch = field("/repository/default_branch")};
}

/// Under the other events, such as issue_comment and workflow_run, GitHub names the default branch, and the
/// job usually checks out a pull request.
bool github_names_what_is_built() {
  constexpr auto kEvents = std::to_array<std::string_view>(
      {"", "push", "pull_request", "merge_group", "schedule", "workflow_dispatch", "release", "create"});
  return std::ranges::count(kEvents, variable({"GITHUB_EVENT_NAME"})) > 0;
}

Origin from_gitlab() {
  const bool is_of_tag = !variable({"CI_COMMIT_TAG"}).empty();
  return {.commit = variable({"CI_COMMIT_SHA"}),
          .branch = is_of_tag ? ""
                              : variable({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH",
                                          "CI_COMMIT_REF_NAME"}),
          .target_branch = variable({"CI_MERGE_REQUEST_TARGET_BRANCH_NAME"}),
          .default_branch = variable({"CI_DEFAULT_BRANCH"})};
}

Origin from_buildkite() {
  const std::string commit = variable({"BUILDKITE_COMMIT"});
  return {.commit = commit == "HEAD" ? "" : commit,  // for a build that was started by hand
          .branch = variable({"BUILDKITE_TAG"}).empty() ? variable({"BUILDKITE_BRANCH"}) : "",
          .target_branch = variable({"BUILDKITE_PULL_REQUEST_BASE_BRANCH"}),
          .default_branch = variable({"BUILDKITE_PIPELINE_DEFAULT_BRANCH"})};
}

Origin from_jenkins() {
  const std::string branch = first_of(
      {variable({"CHANGE_BRANCH", "BRANCH_NAME"}), after_prefix(variable({"GIT_BRANCH"}), "origin/")});
  return {.commit = variable({"GIT_COMMIT"}),
          .branch = branch == variable({"TAG_NAME"}) ? "" : branch,
          .target_branch = variable({"CHANGE_TARGET"})};
}

/// Only one system's variables count. Jenkins comes last, as jobs anywhere define names like its own.
Origin origin_from_ci() {
  for (const auto read : {from_github, from_gitlab, from_buildkite, from_jenkins}) {
    Origin origin = read();
    const std::string& branch = origin.branch;
    if (origin.commit.empty() && branch.empty()) continue;
    // People often send a pull request from the main branch of their fork. Its runs must not join ours.
    const bool is_main = std::ranges::count(analysis::main_branch_names(origin.default_branch), branch) > 0;
    if (!origin.target_branch.empty() && (branch == origin.target_branch || is_main))
      origin.branch = "fork/" + branch;
    return origin;
  }
  return {};
}

/// A job may check out another commit than the one that started it, to bisect or to build a pull request. A
/// repository with a whole history that lacks the job's commit is just some other repository.
bool is_other_checkout(const std::string& head, const std::string& commit) {
  return !analysis::is_same_commit(head, commit) && (git_is_shallow() || git_has_commit(commit));
}

bool has_uncommitted_changes(const std::filesystem::path& database) {
  const std::filesystem::path top = git({"rev-parse", "--show-toplevel"}).value_or("");
  const std::string names = git({"diff", "--name-only", "--no-relative", "-z", "HEAD", "--"}).value_or("");
  std::error_code ignored;
  const std::string own = weakly_canonical(database, ignored).string();
  return std::ranges::any_of(split(names, '\0'), [&](std::string_view name) {
    return !name.empty() && (own.empty() || !(top / name).string().starts_with(own));
  });
}

}  // namespace

Origin find_origin(const std::filesystem::path& database) {
  Origin origin = origin_from_ci();
  const std::optional<std::string> head = git({"rev-parse", "--verify", "--quiet", "HEAD"});
  const bool is_other_commit = github_names_what_is_built()
                                   ? head && !origin.commit.empty() && is_other_checkout(*head, origin.commit)
                                   : !analysis::is_same_commit(head.value_or(""), origin.commit);
  if (is_other_commit) {
    origin.commit = head.value_or("");
    if (origin.target_branch.empty()) origin.branch.clear();
    return origin;
  }
  if (!head || !origin.commit.empty()) return origin;

  const bool is_in_ci = !origin.branch.empty() || !variable({"CI"}).empty();
  origin.commit = *head;
  if (origin.branch.empty())
    origin.branch = after_prefix(git({"symbolic-ref", "--quiet", "HEAD"}).value_or(""), "refs/heads/");
  origin.has_uncommitted_changes = !is_in_ci && has_uncommitted_changes(database);
  return origin;
}

}  // namespace profdb::gating
