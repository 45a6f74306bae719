#include "analysis/findings/occurrences.h"

#include <algorithm>

#include "base/text.h"
#include "gpu/bottleneck.h"
#include "gpu/closed_library.h"

namespace profdb::analysis {
namespace {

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

std::string topic_of(std::string_view title, std::string_view message) {
  constexpr int kWordsInTopic = 5;
  if (!title.empty()) return std::string(title);
  std::string words;
  int count = 0;
  for (const std::string_view word : split(message, ' ')) {
    if (word.empty() || word.find_first_of("0123456789") != std::string_view::npos) continue;
    words.append(word).append(" ");
    if (++count == kWordsInTopic) break;
  }
  return words;
}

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
struct OccurrenceReader::Row : db::Message {
  const StoredRule* rule = nullptr;
};

OccurrenceReader::OccurrenceReader(db::Connection& db, FindingFilter filter)
    : db_(&db), filter_(std::move(filter)) {
  if (!filter_.takes_origin("report")) return;
  for (auto& it : db::sections_of_report_rules(db)) report_rules_.insert(std::move(it));
}

const OccurrenceReader::StoredRule& OccurrenceReader::rule(std::int64_t rule_id) {
  const auto [entry, is_new] = rules_.try_emplace(rule_id);
  if (is_new) {
    const db::StoredRule stored = db::read_rule(*db_, rule_id);
    entry->second = {stored, filter_.takes_rule(stored.identifier) &&
                                 filter_.takes_origin(stored.is_rerun ? "rerun" : "report")};
  }
  return entry->second;
}

bool OccurrenceReader::takes(std::int64_t rule_id) { return rule(rule_id).is_taken; }

std::string_view OccurrenceReader::library_of(KernelId kernel) {
  const auto [entry, is_new] = libraries_.try_emplace(kernel);
  if (is_new) {
    entry->second = gpu::closed_library(
        db_->find<std::string>("SELECT demangled_name FROM kernels WHERE kernel_id = ?", kernel)
            .value_or(""));
  }
  return entry->second;
}

std::vector<OccurrenceReader::Row> OccurrenceReader::rows_of(ActionId action) {
  std::vector<Row> rows;
  for (db::Message& message : db::messages_about(*db_, action)) {
    const StoredRule& stored = rule(message.rule_id);
    if (stored.is_taken) rows.push_back({std::move(message), &stored});
  }
  std::set<std::string_view> reapplied;
  for (const Row& row : rows) {
    const bool is_namesake =
        row.rule->author == RuleAuthor::User && rules::is_vendor_rule(row.rule->identifier);
    if (row.rule->is_rerun && row.is_done && !is_namesake) reapplied.insert(row.rule->identifier);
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
  if (stored.cause == gpu::kDebugBuildRule && row.is_done) return false;  // see add_debug_build()
  if (!filter_.rules.empty() || stored.author == RuleAuthor::User || (stored.is_rerun && !row.is_done))
    return true;
  if (launch.debug_build.value_or(false)) return false;
  if (!stored.is_rerun && launch.duration_ns == 0 && row.type == "error" && filter_.takes_type("warning")) {
    has_unmeasured_ = true;
    return false;
  }
  if (severity_of(row.type) == 0 || (stored.author == RuleAuthor::Profdb && !row.is_change)) return true;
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
  for (const Row& row : rows_of(launch.action)) {
    if (!counts(row, launch)) continue;
    if (!row.is_done && row.rule->is_rerun) {
      std::size_t& last = found.crashed[row.rule->identifier];
      last = std::max(last, launch.run);
    }
    if (row.is_done) found.checked[{device, row.rule->identifier}].insert(launch.run);
    if (!row.finding_id || !filter_.takes_type(row.type)) continue;

    ProblemKey key{device, row.rule->identifier, topic_of(row.title, row.message)};
    while (!seen.insert(key).second) ++key.ordinal;
    Occurrence& occurrence = found.problems[key][launch.run];
    occurrence.author = row.rule->author;
    // An error is about the rule, and not about the kernel.
    if (row.type != "error") {
      occurrence.cause = occurrence.author == RuleAuthor::NsightCompute
                             ? rules::cause_in_vendor_rule(key.rule, key.topic)
                             : rules::cause_named(row.rule->cause);
    }
    occurrence.is_change = row.is_change;
    occurrence.launches.push_back(
        {launch, row.finding_id, severity_of(row.type), row.speedup, row.is_global});
  }
}

Occurrences OccurrenceReader::read(std::span<const Launch> launches) {
  Occurrences found;
  for (const Launch& launch : launches) add(launch, found);
  return found;
}

}  // namespace profdb::analysis
