#include "rules/encoding.h"

#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/json.h"
#include "base/option_name.h"
#include "rules/handover.h"
#include "rules/python/protocol.h"

using Json = nlohmann::json;

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(Json& json, const std::optional<T>& maybe) { json = maybe ? Json(*maybe) : Json(); }
  static void from_json(const Json& json, std::optional<T>& maybe) {
    maybe = json.is_null() ? std::optional<T>() : json.get<T>();
  }
};

/// [ValueKind, content]
template <>
struct nlohmann::adl_serializer<profdb::Value> {
  static void to_json(Json& json, const profdb::Value& value) {
    json = Json::array({profdb::kind_of(value)});
    std::visit(
        [&]<class T>(const T& content) {
          if constexpr (!std::is_same_v<T, std::monostate>) json.push_back(content);
        },
        value);
  }

  static void from_json(const Json& json, profdb::Value& value) {
    using enum profdb::ValueKind;
    const auto kind = json.at(0).get<profdb::ValueKind>();
    if (kind == STRING) value = json.at(1).get<std::string>();
    if (kind == FLOAT) value = json.at(1).get<float>();
    if (kind == DOUBLE) value = json.at(1).get<double>();
    if (kind == UINT32) value = json.at(1).get<std::uint32_t>();
    if (kind == UINT64) value = json.at(1).get<std::uint64_t>();
  }
};

namespace profdb {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleInfo, identifier, title, description, section, required_metrics,
                                   parents)

namespace db {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FocusMetric, name, value, severity, info)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, type, title, message, speedup, speedup_type, focus_metrics,
                                   tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceMarker, type, message, pc, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attachment, kind, content)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RuleResult, status, reason, findings, markers, attachments)
}  // namespace db

namespace rules {

// Databases keep all of these but Request, so their field names are part of the file format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AddedMetric, value, instances, correlation_ids)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Handover, dicts, metrics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, task, file, rule, action, fresh_action, fresh_modules, handovers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, info, required_rules, helpers, helpers_digest, is_partial,
                                   error)

template <class T>
std::string encode(const T& value) {
  std::string bytes;
  Json::to_cbor(Json(value), bytes);
  return bytes;
}

template <class T>
T decode(std::string_view bytes) {
  try {
    return Json::from_cbor(bytes).get<T>();
  } catch (const Json::exception& error) {
    fail(ErrorKind::BadInput, "the data that a rule left is damaged ({}); run the rules again with {}",
         error.what(), option_name("force"));
  }
}

template std::string encode(const AddedMetric&);
template std::string encode(const Handover&);
template std::string encode(const Request&);
template std::string encode(const Description&);
template std::string encode(const db::RuleResult&);
template AddedMetric decode(std::string_view);
template Handover decode(std::string_view);
template Request decode(std::string_view);
template Description decode(std::string_view);
template db::RuleResult decode(std::string_view);

std::string table_json(const IFrontend::Table& table) {
  Json rows = Json::array();
  for (const auto& row : table.rows) {
    Json& entries = rows.emplace_back(Json::array());
    for (const auto& entry : row) std::visit([&](const auto& content) { entries.push_back(content); }, entry);
  }
  const Json json = {
      {"title", table.title}, {"description", table.description}, {"columns", table.columns}, {"rows", rows}};
  return json_text(json);
}

}  // namespace rules
}  // namespace profdb
