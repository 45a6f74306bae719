#pragma once

// How a rule talks back. These objects serve one application of one rule, on the thread that applies it.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace profdb {

/// What rules tell each other.
using RuleDict = std::map<std::string, double>;

/// Collects what a rule says about an action. Texts may hold links: `@url:text:address@`,
/// `@section:identifier:text@`, `@source:file:line:text@` and `@sass:address:text@`.
class IFrontend {
 public:
  enum class MsgType { MSG_NONE, MSG_OK, MSG_OPTIMIZATION, MSG_WARNING, MSG_ERROR };
  enum class Severity { SEVERITY_DEFAULT, SEVERITY_LOW, SEVERITY_HIGH };
  enum class MarkerKind { SASS, SOURCE };
  enum class SpeedupType {
    LOCAL = 1,  ///< How much more efficiently one unit of the hardware could work.
    GLOBAL,     ///< How much of the action's time could be saved.
  };

  struct Table {
    using Entry = std::variant<std::int64_t, double, std::string>;

    std::string title;
    std::string description;
    std::vector<std::string> columns;
    std::vector<std::vector<Entry>> rows;  ///< Each has an entry for every column.
  };

  virtual ~IFrontend() = default;

  /// Adds a finding, with `name` as its heading, and returns its message id.
  virtual int message(MsgType type, std::string_view text, std::string_view name = {}) = 0;
  int message(std::string_view text, std::string_view name = {}) {
    return message(MsgType::MSG_NONE, text, name);
  }

  /// These three add to a message, and return false where there is none with that id. A speedup is in
  /// percent.
  virtual bool speedup(int message_id, SpeedupType type, double estimated_speedup) = 0;
  virtual bool focus_metric(int message_id, std::string_view metric_name, double metric_value,
                            Severity severity, std::string_view info) = 0;
  virtual bool generate_table(int message_id, const Table& table) = 0;

  /// A note on an instruction (SASS), or on a line of `file_name` (SOURCE), counted from 1.
  virtual void source_marker(std::string_view text, std::uint64_t address_or_line, MarkerKind kind,
                             std::string_view file_name, MsgType type = MsgType::MSG_NONE) = 0;
  void source_marker(std::string_view text, std::uint64_t address_or_line, MarkerKind kind,
                     MsgType type = MsgType::MSG_NONE) {
    source_marker(text, address_or_line, kind, {}, type);
  }

  /// Stores the content of a chart file with the result. A relative name starts at the rule's folder.
  virtual void load_chart_from_file(std::string_view filename) = 0;

  /// Adds to what this rule's children receive, replacing the values of keys that were sent before.
  virtual void send_dict_to_children(const RuleDict& dict) = 0;
  /// Empty unless `parent_id` is a parent of this rule, and sent something about this action.
  virtual RuleDict receive_dict_from_parent(const std::string& parent_id) const = 0;
};

/// The dictionaries that rules left for later rules on the same action, by rule identifier.
class IMessageVault {
 public:
  virtual ~IMessageVault() = default;

  /// Empty for an unknown rule.
  virtual RuleDict get(const std::string& rule_id) const = 0;
  /// Merges with what is there, as send_dict_to_children() does.
  virtual void put(const std::string& rule_id, const RuleDict& message) = 0;
};

class IController {
 public:
  virtual ~IController() = default;

  virtual std::shared_ptr<IMessageVault> get_message_vault() = 0;
  /// Stores with the result that another rule is worth reading next.
  virtual void propose_rule(std::string_view rule) = 0;
};

/// Takes note of what a rule cannot do without. Where an action lacks it, the rule is skipped.
class IEvaluator {
 public:
  virtual ~IEvaluator() = default;

  /// A metric that was measured, or added by an earlier rule.
  virtual void require_metric(std::string_view metric) = 0;
  /// A rule that is applied first, and neither fails nor is skipped.
  virtual void require_rule(std::string_view rule) = 0;

  /// As in IContext.
  std::string get_version() const { return "2026.1.0"; }
  bool handle_exception(std::string_view /*msg*/) const { return true; }
};

}  // namespace profdb
