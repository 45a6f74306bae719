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

RuleMessage message_of(const db::RuleResult& result, const db::Finding& finding) {
  RuleMessage said{.rule = result.identifier,
                   .rule_title = result.title,
                   .origin = result.origin,
                   .type = finding.type,
                   .title = finding.title.value_or("").empty() ? result.title : *finding.title,
                   .message = finding.message,
                   .rule_speedup = finding.speedup,
                   .speedup_type = finding.speedup_type};
  for (const db::FocusMetric& it : finding.focus_metrics)
    said.evidence.push_back({it.name, it.value, it.info});
  for (const db::SourceMarker& it : result.markers) {
    if (it.file && it.line > 0U) said.lines.push_back({*it.file, *it.line, it.message});
  }
  return said;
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
    words.append(word == "workload" ? "kernel" : word).append(" ");  // Nsight Compute has changed its word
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
  std::shared_ptr<const RuleMessage> unstored;
};

OccurrenceReader::OccurrenceReader(db::ObjectStore& store, LaunchFinder& finder, FindingFilter filter,
                                   std::vector<Alias> aliases)
    : db_(&store.db()), finder_(&finder), filter_(std::move(filter)), unstored_(store, std::move(aliases)) {
  if (!filter_.takes_origin("report")) return;
  for (auto& it : db::sections_of_report_rules(*db_)) report_rules_.insert(std::move(it));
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

bool OccurrenceReader::is_needed(const rules::LoadedRule& rule) const {
  const std::string& name = rule.info.identifier;
  return filter_.takes_origin("rerun") && filter_.takes_rule(name) && (!needed_ || needed_->contains(name)) &&
         (filter_.has_changes || !rule.reports_changes);
}

rules::Target OccurrenceReader::target_of(const Launch& launch) const {
  return {.action = launch.action, .run = finder_->runs()[launch.run]};
}

std::vector<Launch> OccurrenceReader::launches_of(std::span<const KernelId> names, std::optional<RunId> run) {
  return finder_->of_kernels(names, run, [&](ActionId first) {
    return unstored_.are_stored_for_all(first, [&](const auto& rule) { return is_needed(rule); });
  });
}

std::string OccurrenceReader::bottleneck_of(const Launch& launch) {
  const auto results = unstored_.of(
      target_of(launch), [](const auto& rule) { return rule.info.identifier == "Bottleneck"; }, true);
  return results.front().findings.empty() ? "" : results.front().findings.front().message;
}

std::vector<OccurrenceReader::Row> OccurrenceReader::unstored_rows(const Launch& launch,
                                                                   std::set<std::string>& applied) {
  std::vector<Row> rows;
  for (const db::RuleResult& result :
       unstored_.of(target_of(launch), [&](const auto& rule) { return is_needed(rule); }, launch.is_traced)) {
    applied.insert(result.identifier);
    if (result.status == "skipped") continue;
    has_applied_rules_ = true;
    StoredRule& rule = builtin_rules_[result.identifier];
    rule = {{result.identifier, true, RuleAuthor::Profdb, result.cause}, true};
    const Row silent{{.is_done = result.status == "done"}, &rule};
    if (result.findings.empty()) rows.push_back(silent);
    for (const db::Finding& finding : result.findings) {
      Row& row = rows.emplace_back(silent);
      row.unstored = std::make_shared<RuleMessage>(message_of(result, finding));
      row.type = finding.type;
      row.title = finding.title.value_or("");
      row.message = finding.message;
      row.speedup = finding.speedup;
      row.is_change = std::ranges::count(result.attachments, db::kChangeKind, &db::Attachment::kind) > 0;
    }
  }
  return rows;
}

/// `is_stood_for`: the built-in rules are applied to another launch in place of this one.
std::vector<OccurrenceReader::Row> OccurrenceReader::rows_of(const Launch& launch, bool is_stood_for) {
  std::set<std::string> applied;
  std::vector<Row> rows;
  if (launch.is_launch && (!launch.is_traced || launch.stands_for > 0)) rows = unstored_rows(launch, applied);
  if (launch.stands_for > 0) return rows;
  for (db::Message& message : db::messages_about(*db_, launch.action)) {
    const StoredRule& stored = rule(message.rule_id);
    const bool is_outdated =
        stored.author == RuleAuthor::Profdb && (is_stood_for || applied.contains(stored.identifier));
    if (!stored.is_taken || is_outdated) continue;
    if (stored.author == RuleAuthor::NsightCompute && rules::is_about_missing_metric(message.message))
      message.type.clear();
    rows.push_back({std::move(message), &stored});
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

void OccurrenceReader::add(const Launch& launch, bool is_stood_for, Occurrences& found) {
  // A printed page names no GPU.
  std::string device = !filter_.devices_apart  ? ""
                       : launch.device.empty() ? launch.compute_capability
                                               : launch.device;
  if (launch.is_traced) {
    device += ", traced";  // a trace has no counters, so a rule's silence there fixes nothing in a report
  } else {
    add_time(launch, found.times[device][launch.run]);
    add_debug_build(launch, device, filter_, found);
    add_silent_rules(launch, device, found);
  }
  std::set<ProblemKey> seen;
  for (const Row& row : rows_of(launch, is_stood_for)) {
    if (!counts(row, launch)) continue;
    if (!row.is_done && row.rule->is_rerun) {
      std::size_t& last = found.crashed[row.rule->identifier];
      last = std::max(last, launch.run);
    }
    if (row.is_done) found.checked[{device, row.rule->identifier}].insert(launch.run);
    if (row.type.empty() || !filter_.takes_type(row.type)) continue;
    // An error is about the rule, and not about the kernel.
    const Cause* cause =
        row.type == "error" ? nullptr
        : row.rule->author == RuleAuthor::NsightCompute
            ? rules::cause_in_vendor_rule(row.rule->identifier, row.title.empty() ? row.message : row.title)
            : rules::cause_named(row.rule->cause);

    ProblemKey key{device, row.rule->identifier, topic_of(row.title, row.message)};
    if (row.title.empty() && row.rule->author == RuleAuthor::NsightCompute && cause != nullptr &&
        !cause->own_rule.empty())
      key.topic = cause->own_rule;
    while (!seen.insert(key).second) ++key.ordinal;
    Occurrence& occurrence = found.problems[key][launch.run];
    occurrence.author = row.rule->author;
    occurrence.cause = cause;
    occurrence.is_change = row.is_change;
    occurrence.launches.push_back(
        {launch, row.finding_id, severity_of(row.type), row.speedup, row.is_global, row.unstored});
  }
}

Occurrences OccurrenceReader::read(std::span<const Launch> launches) {
  Occurrences found;
  std::set<std::pair<std::size_t, KernelId>> stood_for;
  for (const Launch& launch : launches) {
    if (launch.stands_for > 0) stood_for.emplace(launch.run, launch.kernel);
    add(launch, launch.is_traced && stood_for.contains({launch.run, launch.kernel}), found);
  }
  return found;
}

}  // namespace profdb::analysis
