#pragma once

// What rules said when a report was collected. Types and severities are spelt as in the SQL views.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profdb {

/// Whose rule it is. The numbers are stored in databases.
enum class RuleAuthor { Profdb, NsightCompute, User };

inline std::string_view name_of(RuleAuthor author) {
  return std::array{"profdb", "Nsight Compute", "user"}.at(static_cast<std::size_t>(author));
}

/// One message of a rule, or the place of an item that has none, such as a chart.
struct StoredFinding {
  struct FocusMetric {
    std::string name;
    double value = 0;
    std::string severity;  ///< "default", "low" or "high"
    std::string info;
  };

  std::string rule_identifier;
  std::string rule_name;
  std::string section_identifier;
  bool has_message = false;
  std::string type;  ///< "none", "ok", "optimization", "warning" or "error"
  std::string title;
  std::string message;
  std::optional<double> speedup;  ///< In percent.
  std::string speedup_type;       ///< "local", "global" or "unknown"; empty without an estimate
  std::vector<FocusMetric> focus_metrics;
  /// Each is JSON: {"title": text, "description": text, "columns": [text], "rows": [[number or text]]}.
  std::vector<std::string> tables;
};

/// A rule's note on an instruction, or on a line of a source file.
struct StoredMarker {
  std::string rule_identifier;
  std::string section_identifier;
  std::string type;
  std::string message;
  std::optional<std::uint64_t> address;  ///< Empty for a note on a line.
  std::string file_name;
  std::uint32_t line = 0;
};

}  // namespace profdb
