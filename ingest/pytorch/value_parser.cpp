#include "ingest/pytorch/value_parser.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <utility>

#include "base/fail.h"
#include "ingest/printed/numbers.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

using Number = TraceEvent::Number;
using NumberField = std::pair<std::string_view, Number TraceEvent::*>;

/// So that the sum of two times cannot overflow. That is the year 2116.
constexpr std::uint64_t kMaxNanoseconds = std::uint64_t{1} << 62;

constexpr auto kArguments = std::to_array<NumberField>({
    {"correlation", &TraceEvent::correlation},
    {"device", &TraceEvent::device},
    {"context", &TraceEvent::context},
    {"stream", &TraceEvent::stream},
    {"registers per thread", &TraceEvent::registers},
    {"shared memory", &TraceEvent::shared_bytes},
    {"bytes", &TraceEvent::bytes},
    {"Sequence number", &TraceEvent::sequence},
    {"Fwd thread id", &TraceEvent::forward_thread},
    {"Group size", &TraceEvent::group_size},
    {"In msg nelems", &TraceEvent::elements_in},
    {"Out msg nelems", &TraceEvent::elements_out},
});

constexpr auto kTextArguments = std::to_array<std::pair<std::string_view, std::string TraceEvent::*>>({
    {"Collective name", &TraceEvent::collective},
    {"Process Group Name", &TraceEvent::group},
    {"Process Group Ranks", &TraceEvent::group_ranks},
    {"dtype", &TraceEvent::element_type},
});

constexpr auto kInputArguments =
    std::to_array<std::pair<std::string_view, std::string_view gpu::OperatorInputs::*>>({
        {"Input Dims", &gpu::OperatorInputs::shapes},
        {"Input dims", &gpu::OperatorInputs::shapes},
        {"Input type", &gpu::OperatorInputs::types},
        {"Input Strides", &gpu::OperatorInputs::strides},
        {"Concrete Inputs", &gpu::OperatorInputs::values},
    });

/// Null if the table lacks the key.
template <class Table>
auto field_for(const Table& table, std::string_view key) {
  const auto* found = std::ranges::find(table, key, &Table::value_type::first);
  return found == table.end() ? nullptr : found->second;
}

/// Older versions write ids as strings, and tools that save a trace again write 7 as 7.0.
Number integer_of(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view rest = text.substr(end - text.data());
  return error == std::errc() && (rest.empty() || rest == ".0") ? Number(number) : std::nullopt;
}

/// From microseconds, by their digits: a double cannot hold 1695835542514261.125.
Number nanoseconds_of(std::string_view microseconds) {
  std::optional<Decimal> number = parse_decimal(microseconds, DecimalMark::Point);
  if (!number) return std::nullopt;
  number->exponent += 3;
  bool rounds_up = false;
  if (number->exponent < 0) {
    const auto dropped = static_cast<std::size_t>(-number->exponent);
    number->digits.insert(0, dropped + 1, '0');
    const std::size_t kept = number->digits.size() - dropped;
    rounds_up = number->digits[kept] >= '5';
    number->digits.resize(kept);
    number->exponent = 0;
  }
  const bool negative = std::exchange(number->negative, false);
  const std::optional<std::uint64_t> size = number->to_integer();
  if (!size || *size >= kMaxNanoseconds - 1) return std::nullopt;
  return (negative ? -1 : 1) * (static_cast<std::int64_t>(*size) + (rounds_up ? 1 : 0));
}

std::string_view within(std::size_t limit, std::string_view what, std::string_view text) {
  if (text.size() > limit)
    fail(ErrorKind::BadInput, "{} is longer than the limit of {} KiB", what, limit >> 10);
  return text;
}

}  // namespace

/// Follows the place in the value. Numbers arrive as text.
class ValueParser::Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  ParsedValue& parse(const char* json, Part part) {
    depth_ = 0;
    part_ = part;
    value_ = {};
    stream_ = json;
    const rapidjson::ParseResult result =
        reader_.Parse<rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseStopWhenDoneFlag>(stream_,
                                                                                                 *this);
    value_.end = stream_.Tell();
    value_.error = result.IsError() ? rapidjson::GetParseError_En(result.Code()) : nullptr;
    value_.error_offset = result.Offset();
    return value_;
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls a handler
  bool StartObject() { return enter(); }
  bool StartArray() {
    if (depth_ == kInArguments) array_start_ = stream_.src_ - 1;
    return enter();
  }
  bool EndObject(rapidjson::SizeType /*count*/) {
    --depth_;
    return true;
  }
  bool EndArray(rapidjson::SizeType /*count*/) {
    if (--depth_ != kInArguments || keys_[1] != "args") return true;
    if (const auto field = field_for(kInputArguments, keys_[kInArguments]))
      event_.inputs.*field = {array_start_, stream_.src_};
    return true;
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (depth_ < keys_.size()) keys_[depth_].assign(text, size);
    return true;
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    if (part_ == Part::Events) {
      take_event_value(value);
    } else if (part_ == Part::Gpus) {
      if (depth_ == 1) take_gpu_value(value);
    } else if (part_ == Part::Name) {
      event_.name = value;
    } else if (depth_ == 0 || (depth_ == 1 && keys_[1] == "rank")) {
      value_.number = integer_of(value);
    }
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  static constexpr std::size_t kInArguments = 2;

  bool enter() {
    if (++depth_ > kMaxDepth)
      fail(ErrorKind::BadInput, "its JSON is nested deeper than the limit of {}", kMaxDepth);
    if (depth_ < keys_.size()) keys_[depth_].clear();
    return true;
  }

  void take_event_value(std::string_view value) {
    const std::string_view key = keys_[1];
    if (depth_ > 1) {
      if (key == "args") take_argument(value);
    } else if (depth_ == 1) {
      if (key == "ph") event_.phase = value;
      if (key == "cat") event_.category = value;
      if (key == "name") event_.name = within(kLongestEventName, "an event's name", value);
      if (key == "pid") take_pid(value);
      if (key == "tid") event_.tid = integer_of(value);
      // Flow events are a third of a trace, and their times are not needed.
      if (!event_.phase.empty() && event_.phase != "X") return;
      if (key == "ts") event_.start_ns = nanoseconds_of(value);
      if (key == "dur") event_.duration_ns = nanoseconds_of(value);
    }
  }

  void take_pid(std::string_view value) {
    const std::size_t end = value.starts_with('[') ? value.find("] ") : std::string_view::npos;
    if (end != std::string_view::npos) event_.pid_tag = value.substr(0, end + 1);
    event_.pid = integer_of(end == std::string_view::npos ? value : value.substr(end + 2));
  }

  void take_argument(std::string_view value) {
    const std::string_view key = keys_[kInArguments];
    if (depth_ == kInArguments) {
      if (const auto field = field_for(kArguments, key)) event_.*field = integer_of(value);
      if (const auto field = field_for(kTextArguments, key)) event_.*field = value.substr(0, kLongestGpuName);
    } else if (key == "grid" || key == "block") {
      std::vector<std::int64_t>& shape = key == "grid" ? event_.grid : event_.block;
      if (shape.size() <= 3) shape.push_back(integer_of(value).value_or(0));
    }
  }

  void take_gpu_value(std::string_view value) {
    const std::string_view key = keys_[1];
    if (key == "id") value_.number = integer_of(value);
    if (key == "name") value_.gpu.name = within(kLongestGpuName, "a GPU's name", value);
    if (key == "computeMajor") value_.gpu.major = integer_of(value);
    if (key == "computeMinor") value_.gpu.minor = integer_of(value);
    if (key == "numSms") value_.gpu.sm_count = integer_of(value);
    if (key == "warpSize") value_.gpu.warp_size = integer_of(value);
  }

  rapidjson::Reader reader_;
  rapidjson::StringStream stream_{""};
  Part part_ = Part::Other;
  ParsedValue value_;
  TraceEvent& event_ = value_.event;
  std::size_t depth_ = 0;
  std::array<std::string, kInArguments + 1> keys_;  ///< The last one seen at each depth.
  const char* array_start_ = nullptr;
};

ValueParser::ValueParser() : handler_(std::make_unique<Handler>()) {}
ValueParser::~ValueParser() = default;

ParsedValue& ValueParser::parse(const char* json, Part part) { return handler_->parse(json, part); }

}  // namespace profdb::ingest::pytorch
