#include "rules/frontend.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.h"
#include "base/text.h"
#include "rules/encoding.h"

namespace profdb::rules {
namespace {

constexpr std::array kTypes = {"none", "ok", "optimization", "warning", "error"};
constexpr std::array kSeverities = {"default", "low", "high"};
constexpr std::array kSpeedupTypes = {"unknown", "local", "global"};

/// Python rules pass enums as plain numbers, so any may arrive.
template <class Enum, std::size_t N>
const char* spell(Enum value, const std::array<const char*, N>& names, std::string_view what) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= N) fail(ErrorKind::InvalidArgument, "{} is not a {}", static_cast<int>(value), what);
  return names[index];
}

void merge(RuleDict& into, const RuleDict& from) {
  for (const auto& [key, value] : from) into[key] = value;
}

}  // namespace

RuleDict MessageVault::get(const std::string& rule_id) const {
  const auto found = dicts_.find(rule_id);
  return found == dicts_.end() ? RuleDict() : found->second;
}

void MessageVault::put(const std::string& rule_id, const RuleDict& message) {
  if (message.empty()) return;
  merge(dicts_[rule_id], message);
  merge(news_[rule_id], message);
}

std::map<std::string, RuleDict> MessageVault::take_news() { return std::exchange(news_, {}); }

Frontend::Frontend(const RuleInfo& rule, std::filesystem::path folder, std::shared_ptr<MessageVault> vault)
    : identifier_(rule.identifier),
      parents_(rule.parents),
      folder_(std::move(folder)),
      vault_(std::move(vault)) {}

db::Finding* Frontend::finding(int message_id) {
  return message_id >= 0 && message_id < std::ssize(result_.findings) ? &result_.findings[message_id]
                                                                      : nullptr;
}

int Frontend::message(MsgType type, std::string_view text, std::string_view name) {
  db::Finding added{.type = spell(type, kTypes, "MsgType"), .message = std::string(text)};
  if (!name.empty()) added.title = name;
  result_.findings.push_back(std::move(added));
  return static_cast<int>(result_.findings.size()) - 1;
}

bool Frontend::speedup(int message_id, SpeedupType type, double estimated_speedup) {
  db::Finding* target = finding(message_id);
  if (target == nullptr || !std::isfinite(estimated_speedup)) return false;
  target->speedup_type = spell(type, kSpeedupTypes, "SpeedupType");
  target->speedup = estimated_speedup;
  return true;
}

bool Frontend::focus_metric(int message_id, std::string_view metric_name, double metric_value,
                            Severity severity, std::string_view info) {
  db::Finding* target = finding(message_id);
  if (target == nullptr) return false;
  target->focus_metrics.push_back(
      {std::string(metric_name), metric_value, spell(severity, kSeverities, "Severity"), std::string(info)});
  return true;
}

bool Frontend::generate_table(int message_id, const Table& table) {
  for (const auto& row : table.rows) {
    if (row.size() != table.columns.size()) {
      fail(ErrorKind::InvalidArgument, "a table has {}, but a row with {}",
           count_of(table.columns.size(), "column"), count_of(row.size(), "entry", "entries"));
    }
  }
  db::Finding* target = finding(message_id);
  if (target == nullptr) return false;
  target->tables.push_back(table_json(table));
  return true;
}

void Frontend::source_marker(std::string_view text, std::uint64_t address_or_line, MarkerKind kind,
                             std::string_view file_name, MsgType type) {
  db::SourceMarker marker{.type = spell(type, kTypes, "MsgType"), .message = std::string(text)};
  if (kind == MarkerKind::SASS) {
    marker.pc = address_or_line;
  } else if (kind == MarkerKind::SOURCE) {
    if (!file_name.empty()) marker.file = file_name;
    marker.line = static_cast<std::uint32_t>(address_or_line);
  }
  result_.markers.push_back(std::move(marker));
}

void Frontend::load_chart_from_file(std::string_view filename) {
  result_.attachments.push_back({"chart", read_file(std::filesystem::absolute(folder_ / filename))});
}

void Frontend::send_dict_to_children(const RuleDict& dict) { vault_->put(identifier_, dict); }

RuleDict Frontend::receive_dict_from_parent(const std::string& parent_id) const {
  const bool is_parent = std::find(parents_.begin(), parents_.end(), parent_id) != parents_.end();
  return is_parent ? vault_->get(parent_id) : RuleDict();
}

void Frontend::propose_rule(std::string_view rule) {
  result_.attachments.push_back({"proposal", std::string(rule)});
}

}  // namespace profdb::rules
