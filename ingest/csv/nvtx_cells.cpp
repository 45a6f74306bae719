#include "ingest/csv/nvtx_cells.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "base/text.h"
#include "ingest/csv/numbers.h"

namespace profdb::ingest::csv {
namespace {

using db::NvtxPayloadType;

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kMaxRanges = 1024;

constexpr auto kPayloadTypes = std::to_array<std::pair<std::string_view, NvtxPayloadType>>({
    {":none:none:", NvtxPayloadType::None},
    {":Uint64:", NvtxPayloadType::Uint64},
    {":Int64:", NvtxPayloadType::Int64},
    {":Double:", NvtxPayloadType::Double},
    {":Uint32:", NvtxPayloadType::Uint32},
    {":Int32:", NvtxPayloadType::Int32},
    {":Float:", NvtxPayloadType::Float},
    {":Json:", NvtxPayloadType::Json},
});

/// Removes the text up to a colon, and the colon.
std::string_view take_field(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find(':'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

/// Where a payload ends: at the colour that follows it.
std::size_t find_colour(std::string_view text) {
  for (std::size_t at = text.find(':'); at != kNone; at = text.find(':', at + 1)) {
    if (text.substr(at).starts_with(":RGB:") || text.substr(at).starts_with(":none:none:")) return at;
  }
  return kNone;
}

template <class Integer>
Integer parse_integer(std::string_view text, int base = 10) {
  Integer value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

void set_payload(db::NvtxRange& range, std::string_view text) {
  switch (range.payload_type) {
    case NvtxPayloadType::None:
      break;
    case NvtxPayloadType::Json:
      range.payload = std::string(text);
      break;
    case NvtxPayloadType::Double:
    case NvtxPayloadType::Float:
      range.payload = parse_small_number(text).value_or(std::numeric_limits<double>::quiet_NaN());
      break;
    case NvtxPayloadType::Uint64:
      range.payload = static_cast<std::int64_t>(parse_integer<std::uint64_t>(text));
      break;
    default:
      range.payload = parse_integer<std::int64_t>(text);
  }
}

/// Reads Name:PayloadType:Payload:ColourType:Colour:MessageType:Message. The name, the payload and the
/// message can all contain colons, so the types are the landmarks.
std::optional<db::NvtxRange> parse_range(std::string_view text) {
  const auto& [landmark, type] =
      *std::ranges::min_element(kPayloadTypes, {}, [&](const auto& known) { return text.find(known.first); });
  const std::size_t name_end = text.find(landmark);
  if (name_end == kNone) return std::nullopt;
  db::NvtxRange range{.name = std::string(text.substr(0, name_end)), .payload_type = type};
  text.remove_prefix(name_end + landmark.size());

  if (type != NvtxPayloadType::None) {
    const std::size_t payload_end = find_colour(text);
    if (payload_end == kNone) return std::nullopt;
    set_payload(range, text.substr(0, payload_end));
    text.remove_prefix(payload_end + 1);
  }
  const bool has_colour = take_field(text) != "none";
  const std::string_view colour = take_field(text);
  if (colour.starts_with("0x")) range.color = parse_integer<std::uint32_t>(colour.substr(2), 16);
  const bool has_message = take_field(text) != "none";
  if (has_message) range.message = text;
  range.has_attributes = type != NvtxPayloadType::None || has_colour || has_message;
  return range;
}

/// The texts in `"a"  "b"`.
std::vector<std::string_view> quoted_ranges(std::string_view cell) {
  static constexpr std::string_view kBetween = "\"  \"";
  std::vector<std::string_view> ranges;
  cell.remove_prefix(std::min(cell.find('"'), cell.size()));
  if (cell.size() < 2) return ranges;
  cell = cell.substr(1, cell.size() - 2);
  for (std::size_t end = 0; (end = cell.find(kBetween)) != kNone; cell.remove_prefix(end + kBetween.size())) {
    ranges.push_back(cell.substr(0, end));
  }
  ranges.push_back(cell);
  return ranges;
}

db::NvtxDomain& domain_named(std::vector<db::NvtxDomain>& domains, std::string_view name) {
  const auto found = std::ranges::find(domains, name, &db::NvtxDomain::name);
  if (found != domains.end()) return *found;
  const std::uint64_t handle = name == db::kDefaultDomain ? 0 : domains.size() + 1;
  return domains.emplace_back(db::NvtxDomain{.handle = handle, .name = std::string(name)});
}

void add_ranges(NvtxCells& cells, std::string_view cell, bool push_pop) {
  std::size_t count = 0;
  for (std::string_view text : quoted_ranges(cell)) {
    if (!push_pop) take_field(text);  // the range's id
    const std::string_view domain_name = take_field(text);
    std::optional<db::NvtxRange> range = ++count <= kMaxRanges ? parse_range(text) : std::nullopt;
    if (!range) {
      ++cells.unreadable_ranges;
      continue;
    }
    db::NvtxDomain& domain = domain_named(cells.domains, domain_name);
    (push_pop ? domain.push_pop : domain.start_end).push_back(std::move(*range));
  }
}

bool has_lone_quote(std::string_view text) {
  for (std::size_t at = text.find('"'); at != kNone; at = text.find('"', at + 2)) {
    if (!text.substr(at).starts_with("\"\"")) return true;
  }
  return false;
}

}  // namespace

NvtxCells parse_nvtx_cells(std::string_view push_pop, std::string_view start_end) {
  NvtxCells cells{.thread_id = parse_id(trim(push_pop.substr(0, push_pop.find('"'))))};
  add_ranges(cells, push_pop, true);
  add_ranges(cells, start_end, false);
  return cells;
}

std::string escape_json_payloads(std::string_view line) {
  std::string escaped;
  for (std::size_t begin = 0; (begin = line.find(":Json:")) != kNone;) {
    escaped += line.substr(0, begin + 1);
    line.remove_prefix(begin + 1);
    const std::string_view payload = line.substr(0, find_colour(line));
    if (payload.size() == line.size()) break;
    const bool needs_escape = has_lone_quote(payload);  // A spreadsheet may have mended it.
    for (const char c : payload) escaped.append(c == '"' && needs_escape ? 2 : 1, c);
    line.remove_prefix(payload.size());
  }
  return escaped.append(line);
}

}  // namespace profdb::ingest::csv
