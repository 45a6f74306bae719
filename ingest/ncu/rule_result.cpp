#include <nlohmann/json.hpp>

#include <map>
#include <span>

#include "base/json.h"
#include "ingest/ncu/message.h"
#include "ingest/ncu/result.h"

namespace profdb::ingest::ncu {
namespace {

using namespace rule_field;

std::string word(std::span<const std::string_view> words, std::uint64_t number) {
  return std::string(words[number < words.size() ? number : 0]);
}

double real_field(std::string_view message, std::uint32_t number) {
  for (Message field(message); field.next();) {
    if (field.number() == number) return field.float64();
  }
  return 0;
}

/// The file has columns; db::Finding::tables has rows.
std::string table_as_json(std::string_view table) {
  nlohmann::ordered_json names = nlohmann::ordered_json::array();
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  std::size_t cells = 0;
  for_each_field(table, 2, [&](std::string_view column) {
    std::size_t row = 0;
    const auto add = [&](nlohmann::ordered_json cell) {
      cells += names.size() + 1 - rows[row].size();
      if (cells > kMostInstances) fail(ErrorKind::BadInput, "a rule's table has more cells than the limit");
      rows[row++][names.size()] = std::move(cell);
    };
    for (Message field(column); field.next();) {
      if (field.number() == kTextCell) add(field.bytes());
      if (field.number() == kRealCell) add(field.float64());
      if (field.number() == kIntegerCell) add(field.int64());
    }
    names.push_back(bytes_field(column, kColumnName));
  });
  const std::string_view config = bytes_field(table, 1);
  const nlohmann::ordered_json json = {{"title", bytes_field(config, 1)},
                                       {"description", bytes_field(config, 2)},
                                       {"columns", names},
                                       {"rows", rows}};
  return json_text(json);
}

/// All of a table that its JSON lacks: the types of its columns, tooltips, fonts and the order of sorting.
std::string style_of(std::string_view table) {
  Encoder style;
  style.unless_empty(1, bytes_field(table, 1));
  for_each_field(table, 2, [&](std::string_view column) {
    Encoder kept;
    for (Message field(column); field.next();) {
      if (field.number() == kColumnType || field.number() > kIntegerCell) kept.encoded(field.encoded());
    }
    style.message(2, kept);
  });
  return style.take();
}

db::SourceMarker decode_marker(std::string_view message) {
  db::SourceMarker marker{.type = word(kMessageTypes, integer_field(message, 5)),
                          .message = text_field(message, 4)};
  if (integer_field(message, 1) == 0) {
    marker.pc = integer_field(message, 3);
  } else {
    marker.line = static_cast<std::uint32_t>(integer_field(message, 2));
    marker.file = text_field(message, 6);
  }
  return marker;
}

/// A result's body is a list of items. A speedup or a table belongs to the latest message, and a focus metric
/// to the message of its item, else to the one that it names.
class BodyDecoder {
 public:
  BodyDecoder(db::RuleResult& result, std::vector<std::string>& table_styles)
      : result_(result), table_styles_(table_styles) {}

  void add_item(std::string_view item) {
    std::string chart;
    item_has_message_ = false;
    for (Message field(item); field.next();) {
      switch (field.number()) {
        case kMessage:
          add_message(field.bytes());
          break;
        case kFocusMetric:
          add_focus_metric(field.bytes());
          break;
        case kSpeedup:
          add_speedup(field.bytes());
          break;
        case kTable:
          add_table(field.bytes());
          break;
        case kProposal:
          result_.attachments.push_back({"proposal", text_field(field.bytes(), 1)});
          break;
        default:
          chart += field.encoded();
      }
    }
    if (!chart.empty()) result_.attachments.push_back({"report_chart", std::move(chart)});
    // ncu_report lists such an item as a result without a message, so IAction needs to know where it stood.
    if (!item_has_message_) result_.attachments.push_back({"gap", std::to_string(result_.findings.size())});
  }

 private:
  db::Finding& latest() {
    return result_.findings.empty() ? result_.findings.emplace_back() : result_.findings.back();
  }

  void add_message(std::string_view message) {
    item_has_message_ = true;
    by_id_[integer_field(message, 3)] = result_.findings.size();
    db::Finding& finding = result_.findings.emplace_back();
    finding.message = bytes_field(message, 1);
    finding.type = word(kMessageTypes, integer_field(message, 2));
    for_each_field(message, 4, [&](std::string_view title) { finding.title = title; });
  }

  void add_focus_metric(std::string_view metric) {
    const auto named = by_id_.find(integer_field(metric, 1));
    db::Finding& finding =
        item_has_message_ || named == by_id_.end() ? latest() : result_.findings[named->second];
    finding.focus_metrics.push_back({text_field(metric, 2), real_field(metric, 3),
                                     word(kSeverities, integer_field(metric, 4)), text_field(metric, 5)});
  }

  void add_table(std::string_view table) {
    latest().tables.push_back(table_as_json(table));
    table_styles_.push_back(style_of(table));
  }

  void add_speedup(std::string_view speedup) {
    latest().speedup_type = word(kSpeedupTypes, integer_field(speedup, 1));
    latest().speedup = real_field(speedup, 2);
  }

  db::RuleResult& result_;
  std::vector<std::string>& table_styles_;
  std::map<std::uint64_t, std::size_t> by_id_;
  bool item_has_message_ = false;
};

}  // namespace

db::RuleResult decode_rule_result(std::string_view message, std::vector<std::string>& table_styles) {
  db::RuleResult result{.identifier = text_field(message, kIdentifier),
                        .title = text_field(message, kTitle),
                        .section = text_field(message, kSection)};
  BodyDecoder body(result, table_styles);
  for_each_field(bytes_field(message, kBody), 1, [&](std::string_view item) { body.add_item(item); });
  for_each_field(message, kMarker,
                 [&](std::string_view marker) { result.markers.push_back(decode_marker(marker)); });
  return result;
}

}  // namespace profdb::ingest::ncu
