#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <span>

#include "db/objects/stored_results.h"
#include "gpu/ncu_format/fields.h"
#include "report/ncu_report/encoding.h"

namespace profdb::report::ncu {
namespace {

using namespace ncu_format::rule_field;
using Styles = std::span<const std::string_view>;

std::size_t number_of(std::span<const std::string_view> words, std::string_view word) {
  return static_cast<std::size_t>(std::ranges::find(words, word) - words.begin()) % words.size();
}

Encoder encode_column(const nlohmann::json& table, std::size_t column) {
  enum Type : std::uint8_t { kReal = 1, kInteger, kText };
  std::vector<nlohmann::json> cells;
  for (const nlohmann::json& row : table.at("rows"))
    cells.push_back(column < row.size() ? row[column] : nullptr);
  Type type = kReal;
  if (std::ranges::any_of(cells, [](const auto& cell) { return cell.is_number_integer(); })) type = kInteger;
  if (std::ranges::any_of(cells, [](const auto& cell) { return cell.is_string(); })) type = kText;

  Encoder message;
  std::size_t size = 0;
  for (const nlohmann::json& cell : cells) {
    if (cell.is_null() && type != kReal) continue;  // this column is shorter than another
    ++size;
    if (cell.is_string()) {
      message.bytes(kTextCell, cell.get<std::string>());
    } else if (cell.is_number_integer()) {
      message.integer(kIntegerCell, cell.get<std::int64_t>());
    } else {
      message.float64(kRealCell,
                      cell.is_null() ? std::numeric_limits<double>::quiet_NaN() : cell.get<double>());
    }
  }
  message.bytes(kColumnName, table.at("columns").at(column).get<std::string>());
  return message.integer(kColumnType, type).integer(kColumnSize, size);
}

Encoder encode_table(const std::string& json, std::string_view style) {
  const nlohmann::json table = nlohmann::json::parse(json);
  std::vector<std::string_view> column_styles;
  protobuf::for_each_field(style, 2, [&](std::string_view column) { column_styles.push_back(column); });
  column_styles.resize(table.at("columns").size());

  Encoder config;
  config.unless_empty(1, table.value("title", "")).unless_empty(2, table.value("description", ""));
  Encoder message;
  message.message(1, config.encoded(protobuf::bytes_field(style, 1)));
  for (std::size_t i = 0; i < column_styles.size(); ++i) {
    message.message(2, encode_column(table, i).encoded(column_styles[i]));
  }
  return message;
}

/// Takes the styles of the finding's tables from the front of `styles`.
void add_finding(const db::Finding& finding, int id, Styles& styles, Encoder& item) {
  Encoder message;
  message.bytes(1, finding.message).integer(2, number_of(kMessageTypes, finding.type)).integer(3, id);
  if (finding.title) message.bytes(4, *finding.title);
  item.message(kMessage, message);
  for (const auto& [name, value, severity, info] : finding.focus_metrics) {
    item.message(kFocusMetric, Encoder()
                                   .integer(1, id)
                                   .bytes(2, name)
                                   .float64(3, value)
                                   .integer(4, number_of(kSeverities, severity))
                                   .bytes(5, info));
  }
  if (finding.speedup) {
    item.message(
        kSpeedup,
        Encoder().integer(1, number_of(kSpeedupTypes, finding.speedup_type)).float64(2, *finding.speedup));
  }
  for (const std::string& table : finding.tables) {
    item.message(kTable, encode_table(table, styles.empty() ? "" : styles.front()));
    if (!styles.empty()) styles = styles.subspan(1);
  }
}

std::string encode_body(const db::RuleResult& result, Styles& styles) {
  Encoder body;
  for (int id = 1; const db::ResultItem& stored : db::items_of(result)) {
    Encoder item;
    if (stored.finding != nullptr) add_finding(*stored.finding, id++, styles, item);
    for (const db::Attachment* attachment : stored.attachments) {
      if (attachment->kind == "proposal") item.message(kProposal, Encoder().bytes(1, attachment->content));
      if (attachment->kind == "report_chart") item.encoded(attachment->content);
    }
    body.message(1, item);
  }
  return body.take();
}

Encoder encode_marker(const db::SourceMarker& marker) {
  Encoder message;
  message.integer(1, marker.pc ? 0 : 1)
      .integer(2, marker.line)
      .integer(3, marker.pc)
      .bytes(4, marker.message);
  return message.integer(5, number_of(kMessageTypes, marker.type)).unless_empty(6, marker.file.value_or(""));
}

}  // namespace

std::vector<std::string> encode_rule_results(const std::vector<db::RuleResult>& results,
                                             const std::vector<std::string_view>& table_styles) {
  std::vector<std::string> encoded;
  Styles styles = table_styles;
  for (const db::RuleResult& result : results) {
    Encoder message;
    message.bytes(kIdentifier, result.identifier).bytes(kTitle, result.title);
    message.unless_empty(kBody, encode_body(result, styles)).unless_empty(kSection, result.section);
    for (const db::SourceMarker& marker : result.markers) message.message(kMarker, encode_marker(marker));
    encoded.push_back(message.take());
  }
  return encoded;
}

}  // namespace profdb::report::ncu
