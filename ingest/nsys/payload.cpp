#include "ingest/nsys/payload.h"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>

namespace profdb::ingest::nsys {

std::optional<std::string> as_one_object(std::string_view json) {
  using Json = nlohmann::json;
  constexpr int kMaxDepth = 64;  // Writing JSON recurses.

  bool too_deep = false;
  const auto within_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    too_deep = too_deep || depth > kMaxDepth;
    return !too_deep;
  };
  const Json payload = Json::parse(json, within_depth, /*allow_exceptions=*/false);
  if (too_deep || payload.is_discarded()) return std::nullopt;
  if (payload.is_object()) return std::string(json);

  Json object = Json::object();
  if (payload.is_array() && std::all_of(payload.begin(), payload.end(), std::mem_fn(&Json::is_object))) {
    for (const Json& part : payload) object.update(part);
  } else {
    object["value"] = payload;
  }
  return object.dump();
}

}  // namespace profdb::ingest::nsys
