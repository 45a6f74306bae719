#include "analysis/findings/occurrences.h"

#include <algorithm>

#include "base/text.h"
#include "db/store/writer/rule_result.h"
#include "gpu/bottleneck.h"
#include "gpu/closed_library.h"

namespace profdb::analysis {
namespace {

constexpr int kWordsInTopic = 5;

std::string first_words(std::string_view message) {
  std::string words;
  int count = 0;
  for (const std::string_view word : split(message, ' ')) {
    if (word.empty() || word.find_first_of("0123456789") != std::string_view::npos) continue;
    words.append(word).append(" ");
    if (++count == kWordsInTopic) break;
  }
  return words;
}

void add_time(const Launch& launch, KernelTime& time) {
  if (time.launches++ == 0 || launch.duration_ns > time.longest.duration_ns) time.longest = launch;
  time.total_ns += launch.duration_ns;
}

/// The cubin tells, so this holds whether or not the rule has been applied.
void add_debug_build(const Launch& launch, const std::string& device, const FindingFilter& filter,
                     Occurrences& found) {
  const std::string rule(gpu::kDebugBuildRule);
  if (!launch.debug_build || !filter.takes_rule(rule)) return;
  found.checked[{device, rule}].insert(launch.run);
  if (!*launch.debug_build || !filter.takes_type("warning")) return;
  found.problems[{device, rule}][launch.run].launches.push_back(
      {.launch = launch, .severity = severity_of("warning")});
}

}  // namespace

int severity_of(std::string_view type) {
  if (type == "error") return 3;
  if (type == "warning") return 2;
  return type == "optimization" ? 1 : 0;
}

const std::set<std::size_t>& Occurrences::runs_checked(const std::string& device,
                                                       std::string_view rule) const {
  static const std::set<std::size_t> none;
  const auto found = checked.find({device, std::string(rule)});
  return found == checked.end() ? none : found->second;
}

/// A result, with one of its findings if it has any.
struct OccurrenceReader::Row {
  const StoredRule* rule = nullptr;
  bool is_done = false;
  LaunchFinding finding;
  std::string type;
  std::string topic;
  bool is_change = false;
};

OccurrenceReader::OccurrenceReader(db::Connection& db, FindingFilter filter)
    : db_(&db), filter_(std::move(filter)) {
  if (!filter_.takes_origin("report")) return;
  for (auto row = db.query(
           "SELECT DISTINCT section, identifier FROM _rules WHERE origin = 'report' AND section <> ''");
       row.next();) {
    report_rules_.emplace(row.text(0), row.text(1));
  }
}

const OccurrenceReader::StoredRule& OccurrenceReader::rule(std::int64_t rule_id) {
  const auto [entry, is_new] = rules_.try_emplace(rule_id);
  if (is_new) {
    auto row = db_->query("SELECT identifier, origin FROM _rules WHERE rule_id = ?", rule_id);
    row.next();
    const auto identifier = row.get<std::string>(0);
    const bool is_rerun = row.text(1) == "rerun";
    entry->second = {identifier, author_of(identifier, !is_rerun), is_rerun,
                     filter_.takes_rule(identifier) && filter_.takes_origin(row.text(1))};
  }
  return entry->second;
}

bool OccurrenceReader::takes(std::int64_t rule_id) { return rule(rule_id).is_taken; }

std::string_view OccurrenceReader::library_of(KernelId kernel) {
  const auto [entry, is_new] = libraries_.try_emplace(kernel);
  if (is_new) {
    entry->second = gpu::closed_library(
        db_->find<std::string>("SELECT demangled_name FROM _kernels WHERE kernel_id = ?", kernel)
            .value_or(""));
  }
  return entry->second;
}

std::vector<OccurrenceReader::Row> OccurrenceReader::rows_of(ActionId action) {
  std::vector<Row> rows;
  // A message without text or title only carries a table.
  for (auto row = db_->query(R"(
           SELECT x.rule_id, x.status = 'done', f.finding_id, f.type, f.title, iif(f.title <> '', NULL, f.message),
             f.speedup, f.speedup_type,
             f.finding_id AND EXISTS (SELECT 1 FROM _rule_attachments WHERE result_id = x.result_id AND kind = ?)
           FROM _rule_results x
           LEFT JOIN _findings f ON f.result_id = x.result_id AND (f.message <> '' OR f.title <> '' OR f.type <> 'none')
           WHERE x.action_id = ? AND x.status <> 'skipped')",
                             db::kChangeKind, action);
       row.next();) {
    const StoredRule& stored = rule(row.integer(0));
    if (!stored.is_taken) continue;
    rows.push_back({&stored,
                    row.get<bool>(1),
                    {.finding_id = row.get<std::optional<std::int64_t>>(2),
                     .severity = severity_of(row.text(3)),
                     .speedup = row.get<std::optional<double>>(6),
                     .is_global = row.text(7) == "global"},
                    row.get<std::string>(3),
                    row.is_null(5) ? row.get<std::string>(4) : first_words(row.text(5)),
                    row.get<bool>(8)});
  }

  std::set<std::string_view> reapplied;
  for (const Row& row : rows) {
    if (row.rule->is_rerun && row.is_done) reapplied.insert(row.rule->identifier);
  }
  std::erase_if(
      rows, [&](const Row& row) { return !row.rule->is_rerun && reapplied.contains(row.rule->identifier); });
  return rows;
}

/// Advice does not hold for a debug build, and nobody can edit a closed library. The built-in rules about one
/// launch know that themselves, and advise a library's caller. A report's errors about a launch without
/// measurements only say that the rule could not run.
bool OccurrenceReader::counts(const Row& row, const Launch& launch) {
  const StoredRule& stored = *row.rule;
  if (stored.identifier == gpu::kDebugBuildRule && row.is_done) return false;  // see add_debug_build()
  if (!filter_.rules.empty() || stored.author == RuleAuthor::User || (stored.is_rerun && !row.is_done))
    return true;
  if (launch.debug_build.value_or(false)) return false;
  if (!stored.is_rerun && launch.duration_ns == 0 && row.type == "error" && filter_.takes_type("warning")) {
    has_unmeasured_ = true;
    return false;
  }
  if (row.finding.severity == 0 || (stored.author == RuleAuthor::Profdb && !row.is_change)) return true;
  const std::string_view library = library_of(launch.kernel);
  if (!library.empty()) closed_libraries_.insert(library);
  return library.empty();
}

/// A report stores nothing of a rule that had nothing to say. It was applied if its section was collected.
void OccurrenceReader::add_silent_rules(const Launch& launch, const std::string& device, Occurrences& found) {
  if (report_rules_.empty() || launch.debug_build.value_or(false)) return;
  for (const auto& section :
       db_->list<std::string>("SELECT identifier FROM sections WHERE action_id = ?1 AND EXISTS ("
                              "  SELECT 1 FROM rule_results WHERE action_id = ?1 AND origin = 'report')",
                              launch.action)) {
    for (auto [known, end] = report_rules_.equal_range(section); known != end; ++known)
      found.checked[{device, known->second}].insert(launch.run);
  }
}

void OccurrenceReader::add(const Launch& launch, Occurrences& found) {
  std::string device = filter_.devices_apart ? launch.device : "";
  if (launch.is_traced) {
    device += ", traced";  // a trace has no counters, so a rule's silence there fixes nothing in a report
  } else {
    add_time(launch, found.times[device][launch.run]);
    add_debug_build(launch, device, filter_, found);
    add_silent_rules(launch, device, found);
  }
  std::set<ProblemKey> seen;
  for (Row& row : rows_of(launch.action)) {
    if (!counts(row, launch)) continue;
    if (!row.is_done && row.rule->is_rerun) {
      std::size_t& last = found.crashed[row.rule->identifier];
      last = std::max(last, launch.run);
    }
    if (row.is_done) found.checked[{device, row.rule->identifier}].insert(launch.run);
    if (!row.finding.finding_id || !filter_.takes_type(row.type)) continue;

    ProblemKey key{device, row.rule->identifier, row.topic};
    while (!seen.insert(key).second) ++key.ordinal;
    Occurrence& occurrence = found.problems[key][launch.run];
    occurrence.author = row.rule->author;
    // An error is about the rule, and not about the kernel.
    occurrence.cause = row.type == "error" ? nullptr : cause_of(key.rule, key.topic);
    occurrence.is_change = row.is_change;
    row.finding.launch = launch;
    occurrence.launches.push_back(std::move(row.finding));
  }
}

Occurrences OccurrenceReader::read(std::span<const Launch> launches) {
  Occurrences found;
  for (const Launch& launch : launches) add(launch, found);
  return found;
}

}  // namespace profdb::analysis
