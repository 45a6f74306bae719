#include "rules/sql_rule_rows.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/text.h"
#include "db/query/user_query.h"

namespace profdb::rules {
namespace {

/// The current row of a query, by column name. A column that is absent reads like NULL.
class NamedColumns {
 public:
  explicit NamedColumns(const db::UserQuery& query) : query_(&query) {
    for (std::size_t index = 0; const std::string& name : query.columns())
      indices_.emplace(to_lower(name), index++);
  }

  bool has(const std::string& name) const { return indices_.contains(name); }

  /// Of no action, for NULL.
  ActionId action() const {
    const auto* id = std::get_if<std::int64_t>(&cell("action_id"));
    if (id == nullptr && cell("action_id").index() != 0) {
      fail(ErrorKind::InvalidArgument, "its column 'action_id' must be an integer");
    }
    return ActionId{id == nullptr ? 0 : *id};
  }

  std::optional<double> number(const std::string& name) const {
    const Cell& value = cell(name);
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
    if (const auto* real = std::get_if<double>(&value)) return *real;
    if (value.index() != 0) fail(ErrorKind::InvalidArgument, "its column '{}' must be a number", name);
    return std::nullopt;
  }

  std::string text(const std::string& name) const {
    if (const auto* text = std::get_if<std::string>(&cell(name))) return *text;
    if (const auto* blob = std::get_if<Bytes>(&cell(name))) return blob->data;
    const auto value = number(name);
    return value ? fmt::format("{}", *value) : "";
  }

 private:
  const Cell& cell(const std::string& name) const {
    static const Cell null;
    return has(name) ? query_->row()[indices_.at(name)] : null;
  }

  const db::UserQuery* query_;
  std::map<std::string, std::size_t> indices_;
};

IFrontend::MsgType parse_type(const std::string& name) {
  constexpr std::array<std::string_view, 5> kNames = {"none", "ok", "optimization", "warning", "error"};
  if (name.empty()) return IFrontend::MsgType::MSG_WARNING;
  const auto* found = std::find(kNames.begin(), kNames.end(), to_lower(name));
  if (found == kNames.end()) {
    fail(ErrorKind::InvalidArgument, "its type '{}' is not none, ok, optimization, warning or error", name);
  }
  return static_cast<IFrontend::MsgType>(found - kNames.begin());
}

}  // namespace

SqlRows read_rows(db::Connection& db, const std::string& sql, SqlRule::Scope scope, const Target& target) {
  db::UserQuery query(db, sql, {{"action_id", raw(target.action)}, {"run_id", raw(target.run)}},
                      db::UserQuery::Unused::Ignore);
  const NamedColumns row(query);
  if (!row.has("message")) fail(ErrorKind::InvalidArgument, "it must select a column named 'message'");
  const bool is_about_run = scope == SqlRule::Scope::WholeRun;
  const bool names_actions = row.has("action_id") && !is_about_run;
  if (!names_actions && !is_about_run && scope != SqlRule::Scope::Action) {
    fail(ErrorKind::InvalidArgument,
         "it must select a column named 'action_id', or begin with '-- about: runs'");
  }

  SqlRows rows;
  while (query.next()) {
    SqlRow read{parse_type(row.text("type")), row.text("title"), row.text("message"), row.number("speedup")};
    read.metric = row.text("metric");
    if (!read.metric.empty()) read.value = row.number("value");
    read.file = row.text("file");
    if (!read.file.empty()) read.line = row.number("line");
    rows.emplace(names_actions ? row.action() : target.action, std::move(read));
  }
  return rows;
}

void report(const SqlRow& row, IFrontend& frontend) {
  const int id = frontend.message(row.type, row.message, row.title);
  if (row.speedup) frontend.speedup(id, IFrontend::SpeedupType::GLOBAL, *row.speedup);
  if (row.value) {
    frontend.focus_metric(id, row.metric, *row.value, IFrontend::Severity::SEVERITY_DEFAULT, "");
  }
  if (row.line >= 1 && row.line <= UINT32_MAX) {
    frontend.source_marker(row.message, static_cast<std::uint64_t>(*row.line), IFrontend::MarkerKind::SOURCE,
                           row.file, row.type);
  }
}

std::string digest_of_rows(const SqlRows& rows, ActionId action) {
  if (!rows.contains(action)) return {};
  Hasher hasher;
  for (auto [entry, end] = rows.equal_range(action); entry != end; ++entry) {
    const SqlRow& row = entry->second;
    hasher.field(row.type).field(row.title).field(row.message).field(row.metric).field(row.file);
    for (const auto& number : {row.speedup, row.value, row.line})
      hasher.field(number.has_value()).field(number.value_or(0));
  }
  return std::string(hasher.digest().view());
}

}  // namespace profdb::rules
