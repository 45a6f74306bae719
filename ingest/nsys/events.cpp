#include "ingest/nsys/events.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

namespace profdb::ingest::nsys {
namespace {

using db::NvtxPayloadType;

/// The imported ones come from NVTXT files.
enum EventType : std::uint8_t {
  kMark = 34,
  kPushPop = 59,
  kStartEnd = 60,
  kImportedMark = 65,
  kImportedPushPop = 70,
  kImportedStartEnd = 71,
};

// The columns of nvtx_query(). Those of the numeric payloads are in the order of NvtxPayloadType.
enum NvtxColumn : std::uint8_t {
  kEventStart,
  kEventEnd,
  kType,
  kEventThread,
  kDomain,
  kEventName,
  kCategory,
  kColor,
  kJson,
  kHasBinaryPayload,
  kFirstNumber,
};

/// Of two ranges that begin together, the longer is the outer one.
std::string nvtx_query(const ExportFile& file) {
  return fmt::format(
      R"(SELECT start, end, eventType, globalTid, domainId,
                coalesce(text, (SELECT value FROM temp.strings WHERE id = textId)), category, color,
                coalesce(jsonText, (SELECT value FROM temp.strings WHERE id = jsonTextId)), binaryData NOT NULL,
                uint64Value, int64Value, doubleValue, uint32Value, int32Value, floatValue
         FROM {}
         WHERE eventType IN (?, ?, ?, ?, ?, ?)
         ORDER BY CAST(start AS INTEGER), end DESC NULLS FIRST)",
      file.select(kNvtxTable, {"start", "end", "eventType", "globalTid", "domainId", "text", "textId",
                               "category", "color", "jsonText", "jsonTextId", "binaryData", "uint64Value",
                               "int64Value", "doubleValue", "uint32Value", "int32Value", "floatValue"}));
}

/// An export's JSON payload as the one object that an event has; empty if it is not JSON. Several payloads
/// come as an array of objects, whose entries are merged, the later winning. Anything else becomes "value".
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

void set_value(db::Event& event, const db::NvtxRange& range) {
  if (const auto* real = std::get_if<double>(&range.payload)) event.value = *real;
  if (const auto* integer = std::get_if<std::int64_t>(&range.payload)) {
    if (range.payload_type == NvtxPayloadType::Uint64) {
      event.value = static_cast<std::uint64_t>(*integer);
    } else {
      event.value = *integer;
    }
  }
}

}  // namespace

std::optional<std::int64_t> duration_at(const db::Rows& row, int start_column) {
  const std::optional<std::int64_t> start = row.maybe_integer(start_column);
  const std::optional<std::int64_t> end = row.maybe_integer(start_column + 1);
  std::int64_t duration = 0;
  if (!start || !end || __builtin_sub_overflow(*end, *start, &duration) || duration < 0) return std::nullopt;
  return duration;
}

NvtxTimeline::NvtxTimeline(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                           RecordHandler on_event)
    : lookups_(lookups),
      diagnostics_(diagnostics),
      on_event_(std::move(on_event)),
      row_(file.db().query(nvtx_query(file), kMark, kPushPop, kStartEnd, kImportedMark, kImportedPushPop,
                           kImportedStartEnd)),
      has_row_(row_.next()) {}

void NvtxTimeline::advance_to(std::int64_t time) {
  for (; has_row_ && row_.integer(kEventStart) <= time; has_row_ = row_.next()) take_row();
  now_ = time;
}

void NvtxTimeline::take_row() {
  const std::int64_t type = row_.integer(kType);
  const bool is_push_pop = type == kPushPop || type == kImportedPushPop;
  const GlobalId thread{row_.integer(kEventThread)};
  const std::string payload = payload_object();
  OpenRanges::Range range{.push_pop = is_push_pop,
                          .end = row_.get<std::optional<std::int64_t>>(kEventEnd),
                          .domain = row_.integer(kDomain),
                          .domain_name = lookups_.domain_name(thread, row_.integer(kDomain)),
                          .attributes = attributes(payload)};
  db::Event event{.name_space = range.domain_name,
                  .name = range.attributes.name,
                  .kind = "mark",
                  .start_ns = row_.integer(kEventStart),
                  .process = lookups_.process(thread),
                  .thread_id = thread.thread_id(),
                  .payload = payload};
  set_value(event, range.attributes);

  if (type != kMark && type != kImportedMark) {
    event.kind = is_push_pop ? "push_pop" : "start_end";
    event.duration_ns = duration_at(row_, kEventStart);
    const std::optional<std::int64_t> depth =
        open_.open({thread.process(), thread.thread_id()}, *event.start_ns, std::move(range));
    if (is_push_pop) event.depth = depth;
    if (!depth) {
      diagnostics_.add("too_many_ranges", "an NVTX range was nested too deeply to count for its launches");
    }
  }
  on_event_(std::move(event));
}

db::NvtxRange NvtxTimeline::attributes(const std::string& json_payload) const {
  db::NvtxRange range{.name = row_.get<std::string>(kEventName),
                      .category = row_.get<std::uint32_t>(kCategory),
                      .color = row_.get<std::uint32_t>(kColor)};
  for (int column = kFirstNumber; column < row_.column_count(); ++column) {
    if (row_.is_null(column)) continue;
    range.payload_type = static_cast<NvtxPayloadType>(column - kFirstNumber + 1);
    if (range.payload_type == NvtxPayloadType::Double || range.payload_type == NvtxPayloadType::Float) {
      range.payload = row_.real(column);
    } else {
      range.payload = row_.integer(column);
    }
  }
  if (range.payload_type == NvtxPayloadType::None && !json_payload.empty()) {
    range.payload_type = NvtxPayloadType::Json;
    range.payload = json_payload;
  }
  range.has_attributes =
      range.payload_type != NvtxPayloadType::None || !row_.is_null(kCategory) || !row_.is_null(kColor);
  if (range.has_attributes) range.message = range.name;
  return range;
}

std::string NvtxTimeline::payload_object() {
  if (row_.text(kJson).empty()) {
    if (row_.integer(kHasBinaryPayload) != 0) {
      diagnostics_.add("binary_payload", "an NVTX payload was not decoded; export with --include-json true");
    }
    return {};
  }
  std::optional<std::string> object = as_one_object(row_.text(kJson));
  if (!object) {
    diagnostics_.add("bad_payload", fmt::format("the payload of \"{}\" is not JSON, and was left out",
                                                row_.text(kEventName)));
  }
  return std::move(object).value_or("");
}

}  // namespace profdb::ingest::nsys
