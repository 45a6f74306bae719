#pragma once

// What rules found, as people think of it: one problem of one kernel, in however many launches and runs.
// All text here is plain and unescaped, and a run is given by its name.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/ids.h"
#include "profdb/match_options.h"
#include "profdb/rule_results.h"

namespace profdb {

/// In the order in which findings are listed.
enum class FindingStatus {
  New,         ///< In the run, and not in its baseline, or there of a milder type.
  Persisting,  ///< In both.
  Open,        ///< Without a baseline: in the run, or in the last one in which the rule saw the kernel.
               ///< With one: a change that was measured against another run, or a description.
  Fixed,       ///< The rule has since seen the kernel without it.
  Unchecked,   ///< In the baseline, but the run lacks the kernel, or a result of the rule.
  Past,        ///< A change in an earlier run, or a description that no longer fits.
};
std::string_view name_of(FindingStatus status);

struct MarkedLine {
  std::string file;
  std::int64_t line = 0;
  std::string message;
};

/// A row of the view `focus_metrics`.
struct Evidence {
  std::string name;
  std::optional<double> value;
  std::string info;
};

/// What one rule said about one launch.
struct RuleMessage {
  std::optional<std::int64_t> finding_id;  ///< In the view `findings`; empty for one that is not stored.
  std::string rule;
  std::string rule_title;
  RuleAuthor author = RuleAuthor::Profdb;
  std::string origin;                  ///< "report" or "rerun".
  std::string type;                    ///< "none", "ok", "optimization", "warning" or "error".
  std::string title;                   ///< The message's own, else its rule's.
  std::string message;                 ///< With its links, as in the view `findings`.
  std::optional<double> rule_speedup;  ///< The rule's own estimate, in percent.
  std::string speedup_type;            ///< "global", "local" or empty.
  std::vector<Evidence> evidence;
  std::vector<MarkedLine> lines;  ///< Each line once, in the rule's order.
};

/// Every field is empty for a finding about a whole run.
struct KernelInfo {
  std::optional<ActionId> action;  ///< The launch that stands for the others.
  std::optional<KernelId> id;
  std::string name;
  std::string label;  ///< Tells it from the other kernels of the runs, and picks it in any command.
  std::string demangled_name;
  std::string stable_name;
  std::string device;
};

/// A finding without an estimate ranks as if it could save this share of its kernel's time.
constexpr double kUnknownSaving = 0.05;

struct Finding : RuleMessage {
  KernelInfo kernel;
  std::string run;
  FindingStatus status = FindingStatus::Open;
  std::vector<RuleMessage> same_cause;  ///< What other rules say about the same cause, or its symptoms.

  std::size_t launches = 0;  ///< Those of the run that have it.
  double kernel_ns = 0;      ///< Their time.
  /// The percentage of the launch's time that a fix could save, within what the busiest unit allows.
  std::optional<double> speedup;
  std::optional<double> at_stake_ns;  ///< That saving, summed over the launches.
  /// What it is ranked by: that time or a symptom's, else a fixed share of its kernel's.
  double weight_ns = 0;
  bool is_upper_bound = false;  ///< The saving may well be much less.
  std::string caveat;           ///< Why the rule's estimate was lowered, or why it passes the gate.

  bool is_description = false;      ///< It says how the kernel behaves, and names no fault.
  bool repeats_bottleneck = false;  ///< A description that its kernel's summary makes needless.
  bool baseline_unchecked = false;  ///< It is new, but the rule has not seen the kernel in the baseline.
  bool fails_gate = false;
  std::optional<std::size_t> summary;  ///< An index into Findings::kernels.

  std::string first_seen;  ///< Empty without dates.
  std::string last_seen;
  std::string fixed_in;  ///< The first run without it after the last with it; may be empty.

  /// Where to show it if no line is marked: the kernel's first line, else line 1 of the report.
  MarkedLine fallback_line;

  bool is_present() const { return status <= FindingStatus::Open; }
};

/// What limits a kernel, judged by its longest launch in a run.
struct KernelSummary {
  KernelInfo kernel;
  std::string run;
  std::size_t launches = 0;
  double total_ns = 0;
  std::string bottleneck;  ///< "Memory bound", "Compute bound" or "Latency bound".
  std::string explanation;
};

struct Findings {
  /// By status, then by `weight_ns`. Descriptions come last.
  std::vector<Finding> findings;
  /// The kernels whose bottleneck is known: those of `findings` first, then the others by their time.
  std::vector<KernelSummary> kernels;
  std::map<FindingStatus, std::size_t> counts;  ///< Also those beyond the limit, but no repeated bottleneck.
  bool fails_gate = false;
  std::vector<std::string> notes;  ///< What the command prints on stderr.
};

struct FindingsOptions {
  std::string run;       ///< A name, an id or "latest". Empty for each finding of history, as last seen.
  std::string baseline;  ///< Tells new, persisting and fixed against this run; `run` is then "latest".
  /// In place of `run` and `baseline`: one launch, and one of any kernel to hold it against.
  std::optional<ActionId> action;
  std::optional<ActionId> baseline_action;

  std::vector<std::string> kernels;  ///< Any text that picks kernels by name.
  std::vector<std::string> rules;
  std::vector<std::string> types;  ///< By default all but "ok".
  std::string origin;              ///< "report" or "rerun"; by default both.
  std::vector<std::string> nvtx_include;
  std::vector<std::string> nvtx_exclude;
  AliasOptions aliases;

  std::string fail_on;  ///< "optimization", "warning", "error" or "new"; by default nothing fails.
  std::optional<std::int64_t> limit;
  /// When a finding was first and last seen takes reading its kernel's whole history. A launch has no dates.
  bool dates = true;
};

/// What `profdb findings` does. Throws for an unknown run, launch, kernel or rule, and if `fail_on` has
/// nothing to judge.
Findings findings(const Database& database, const FindingsOptions& options = {});

/// `verbose` adds whole messages, their links and their evidence to a table.
std::string to_string(const Findings& findings, Format format = Format::Table, bool verbose = false);

/// SARIF 2.1.0, of the findings that are present. Paths below `source_root`, by default the current folder,
/// become relative to it.
std::string to_sarif(const Findings& findings, const std::filesystem::path& source_root = {});

}  // namespace profdb
