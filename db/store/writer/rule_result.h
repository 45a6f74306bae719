#pragma once

// What one rule said about one action, whether a report stored it or profdb ran the rule.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/ids.h"
#include "profdb/rule_results.h"

namespace profdb::db {

class Connection;

struct FocusMetric {
  std::string name;
  double value = 0;
  std::string severity = "default";  ///< or "low", "high"
  std::string info;
};

struct Finding {
  std::string type = "none";  ///< or "ok", "optimization", "warning", "error"
  std::optional<std::string> title;
  std::string message;
  std::optional<double> speedup;
  std::string speedup_type;  ///< "local", "global" or "unknown"; empty without a speedup
  std::vector<FocusMetric> focus_metrics;
  /// Each is JSON: {"title": text, "description": text, "columns": [text], "rows": [[number or text]]}.
  std::vector<std::string> tables;
};

/// On an instruction (`pc`), or on a line of a source file.
struct SourceMarker {
  std::string type = "none";
  std::string message;
  std::optional<std::uint64_t> pc;
  std::optional<std::string> file;
  std::optional<std::uint32_t> line;
};

/// Output that no view interprets. From reports: "proposal" with a rule's identifier, "report_chart" with the
/// protobuf fields of a chart, and for an item without a message, "gap" with the count of messages before it.
struct Attachment {
  std::string kind;
  std::string content;
};

/// The kind of Attachment that marks a finding as the report of a change since an earlier run. Such a finding
/// belongs to its run alone, and is never fixed.
inline constexpr std::string_view kChangeKind = "change";

struct RuleResult {
  std::string identifier;
  std::string title;
  std::string section;
  std::string origin = "report";  ///< or "rerun"
  std::string version;            ///< For a rerun, the digest of the rule's content.
  std::string status = "done";    ///< or "skipped", "failed"
  std::string reason;
  RuleAuthor author = RuleAuthor::NsightCompute;
  std::string cause;
  std::vector<Finding> findings;
  std::vector<SourceMarker> markers;
  std::vector<Attachment> attachments;
};

/// Stores a result inside the caller's transaction, and returns its result_id.
std::int64_t write_rule_result(Connection& db, ActionId action, const RuleResult& result);

/// Likewise for a whole run, in place of what the rule said about it before.
void write_run_result(Connection& db, RunId run, const RuleResult& result);

}  // namespace profdb::db
