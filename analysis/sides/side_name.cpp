#include "analysis/sides/side_name.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "db/store/runs.h"

namespace profdb::analysis {
namespace {

Runs of_run(db::Connection& db, std::string_view name) { return select_runs(db, "WHERE name = ?", name); }

Runs of_branch(db::Connection& db, std::string_view name) {
  return select_runs(db, "WHERE branch = ?", name);
}

/// Either the stored id or the given one may be an abbreviation of the other, as git prints them.
Runs of_commit(db::Connection& db, std::string_view id) {
  Runs runs = select_runs(db, R"(
      WHERE commit_id = ?1
        OR length(?1) >= 4 AND instr(commit_id, ?1) = 1 AND ?1 NOT GLOB '*[^0-9a-f]*'
           AND NOT EXISTS (SELECT 1 FROM runs WHERE commit_id = ?1 AND length(?1) < 7)
        OR length(commit_id) >= 7 AND instr(?1, commit_id) = 1 AND ?1 NOT GLOB '*[^0-9a-f]*')",
                          id);
  if (runs.empty()) return runs;
  const std::string& longest =
      std::ranges::max_element(runs, {}, [](auto& run) { return run.commit.size(); })->commit;
  for (const RunInfo& run : runs) {
    if (longest.starts_with(run.commit)) continue;
    fail(ErrorKind::InvalidArgument, "'{}' could be the commit {} or {}; give more of it", id, run.commit,
         longest);
  }
  return runs;
}

Runs of_tag(db::Connection& db, std::string_view tag) {
  return select_runs(
      db, "WHERE run_id IN (SELECT run_id FROM run_tags WHERE key || '=' || value = ?1 OR value = ?1)", tag);
}

struct Kind {
  std::string_view name;
  Runs (*find)(db::Connection&, std::string_view);
};

/// In the order in which a bare name is tried.
constexpr auto kKinds =
    std::to_array<Kind>({{"run", of_run}, {"branch", of_branch}, {"commit", of_commit}, {"tag", of_tag}});

NamedRuns named(std::string_view kind, std::string_view name, Runs runs) {
  NamedRuns found{std::string(kind), std::string(kind == "run" ? runs.front().name : name)};
  if (kind == "branch") {
    found.commits = group_by_commit(runs);
  } else if (!runs.empty()) {
    found.commits.push_back(std::move(runs));
  }
  return found;
}

NamedRuns named_by_id(db::Connection& db, std::string_view name) {
  return named("run", name, select_runs(db, "WHERE run_id = ?", db::find_run(db, name)));
}

std::optional<NamedRuns> by_bare_name(db::Connection& db, std::string_view text) {
  const bool is_run_id =
      db.find<bool>("SELECT 1 FROM runs WHERE run_id = ?1 AND run_id || '' = ?1", text).has_value();
  for (const Kind& kind : kKinds) {
    if (kind.name == "tag" && (is_run_id || db::steps_before_latest(text))) return named_by_id(db, text);
    if (Runs runs = kind.find(db, text); !runs.empty()) return named(kind.name, text, std::move(runs));
  }
  return std::nullopt;
}

/// The kind that the text begins with, as "run:build-12" does, and the name after it. Else null.
std::pair<const Kind*, std::string_view> split_prefix(std::string_view text) {
  for (const Kind& kind : kKinds) {
    if (text.starts_with(fmt::format("{}:", kind.name))) return {&kind, text.substr(kind.name.size() + 1)};
  }
  return {nullptr, text};
}

/// Where the last ",KEY=VALUE" begins.
std::size_t last_tag_in(std::string_view text) {
  const std::size_t comma = text.rfind(',');
  return text.find('=', comma) == std::string_view::npos ? std::string_view::npos : comma;
}

void keep_tagged(db::Connection& db, NamedRuns& found, std::string_view tag) {
  if (tag.starts_with("tag:")) tag.remove_prefix(4);
  std::set<RunId> tagged;
  for (const RunInfo& run : of_tag(db, tag)) tagged.insert(run.id);
  found.erase_if([&](const RunInfo& run) { return !tagged.contains(run.id); });
  found.tags.emplace_back(tag);
}

}  // namespace

std::size_t NamedRuns::erase_if(const std::function<bool(const RunInfo&)>& is_unwanted) {
  std::size_t erased = 0;
  for (Runs& runs : commits) erased += std::erase_if(runs, is_unwanted);
  std::erase_if(commits, [](const Runs& runs) { return runs.empty(); });
  return erased;
}

std::string NamedRuns::description() const {
  if (name.empty() && tags.empty()) return "the latest earlier build";
  return fmt::format("{} {}{}{}", kind, name, tags.empty() ? "" : " with ", join(tags, " and "));
}

NamedRuns branch_named(db::Connection& db, std::string_view name) {
  return named("branch", name, of_branch(db, name));
}

NamedRuns find_named_runs(db::Connection& db, std::string_view text, const MayBeBranch& may_be_branch) {
  if (std::optional<NamedRuns> found = by_bare_name(db, text)) return std::move(*found);
  const auto [kind, name] = split_prefix(text);
  Runs runs = kind != nullptr ? kind->find(db, name) : Runs();
  // A name may hold a comma itself, as in "run:tile=8,stages=2".
  if (const std::size_t comma = last_tag_in(text); comma != std::string_view::npos && runs.empty()) {
    NamedRuns found = find_named_runs(db, trim(text.substr(0, comma)), may_be_branch);
    keep_tagged(db, found, trim(text.substr(comma + 1)));
    return found;
  }
  if (kind != nullptr)
    return kind->name == "run" ? named_by_id(db, name) : named(kind->name, name, std::move(runs));
  if (may_be_branch && may_be_branch(text)) return named("branch", text, {});

  const auto names =
      db.list<std::string>("SELECT name FROM runs UNION SELECT branch FROM runs WHERE branch <> ''");
  fail(ErrorKind::NotFound, "no run, branch, commit or tag is called '{}'; {}", text,
       did_you_mean(text, names, "`profdb runs` lists them"));
}

}  // namespace profdb::analysis
