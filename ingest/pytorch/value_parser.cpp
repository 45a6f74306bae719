#include "ingest/pytorch/value_parser.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "ingest/printed/numbers.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

using Number = TraceEvent::Number;
/// So that the sum of two times cannot overflow. That is the year 2116.
constexpr std::uint64_t kMaxNanoseconds = std::uint64_t{1} << 62;

/// What a member of an event, or of its "args", is read as.
struct Member {
  enum class Role : std::uint8_t {
    Integer,
    Time,
    Text,
    Inputs,
    Shape,
    Phase,
    Category,
    Name,
    Process,
    Arguments
  };

  std::string_view key;
  Role role = Role::Integer;
  Number TraceEvent::* number = nullptr;
  std::string_view TraceEvent::* text = nullptr;
  std::string_view gpu::OperatorInputs::* inputs = nullptr;
  std::array<Number, 3> TraceEvent::* shape = nullptr;
};
using enum Member::Role;

/// A trace has tens of millions of keys, so each is compared only with those of its length.
class Members {
 public:
  Members(std::initializer_list<Member> members) {
    for (const Member& member : members) by_length_.at(member.key.size()).push_back(member);
  }

  const Member* find(std::string_view key) const {
    if (key.size() >= by_length_.size()) return nullptr;
    for (const Member& member : by_length_[key.size()]) {
      if (member.key.front() == key.front() && member.key == key) return &member;
    }
    return nullptr;
  }

 private:
  std::array<std::vector<Member>, 24> by_length_;
};

const Members& event_members() {
  static const Members kMembers = {
      {"ph", Phase},
      {"cat", Category},
      {"name", Name},
      {"pid", Process},
      {"tid", Integer, &TraceEvent::tid},
      {"ts", Time, &TraceEvent::start_ns},
      {"dur", Time, &TraceEvent::duration_ns},
      {"args", Arguments},
  };
  return kMembers;
}

const Members& argument_members() {
  static const Members kMembers = {
      {"correlation", Integer, &TraceEvent::correlation},
      {"device", Integer, &TraceEvent::device},
      {"context", Integer, &TraceEvent::context},
      {"stream", Integer, &TraceEvent::stream},
      {"registers per thread", Integer, &TraceEvent::registers},
      {"shared memory", Integer, &TraceEvent::shared_bytes},
      {"bytes", Integer, &TraceEvent::bytes},
      {"Sequence number", Integer, &TraceEvent::sequence},
      {"Fwd thread id", Integer, &TraceEvent::forward_thread},
      {"Group size", Integer, &TraceEvent::group_size},
      {"In msg nelems", Integer, &TraceEvent::elements_in},
      {"Out msg nelems", Integer, &TraceEvent::elements_out},
      {.key = "Collective name", .role = Text, .text = &TraceEvent::collective},
      {.key = "Process Group Name", .role = Text, .text = &TraceEvent::group},
      {.key = "Process Group Ranks", .role = Text, .text = &TraceEvent::group_ranks},
      {.key = "dtype", .role = Text, .text = &TraceEvent::element_type},
      {.key = "Input Dims", .role = Inputs, .inputs = &gpu::OperatorInputs::shapes},
      {.key = "Input dims", .role = Inputs, .inputs = &gpu::OperatorInputs::shapes},
      {.key = "Input type", .role = Inputs, .inputs = &gpu::OperatorInputs::types},
      {.key = "Input Strides", .role = Inputs, .inputs = &gpu::OperatorInputs::strides},
      {.key = "Concrete Inputs", .role = Inputs, .inputs = &gpu::OperatorInputs::values},
      {.key = "grid", .role = Shape, .shape = &TraceEvent::grid},
      {.key = "block", .role = Shape, .shape = &TraceEvent::block},
  };
  return kMembers;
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
  // As the profiler writes them: at most three decimals.
  std::uint64_t whole = 0;
  const char* end = microseconds.data() + microseconds.size();
  const auto [point, error] = std::from_chars(microseconds.data(), end, whole);
  if (error == std::errc() && whole < kMaxNanoseconds / 1000 - 1) {
    if (point == end) return whole * 1000;
    constexpr std::array kScales = {0, 100, 10, 1};
    unsigned decimals = 0;
    if (*point == '.' && end - point > 1 && end - point <= 4 &&
        std::from_chars(point + 1, end, decimals).ptr == end)
      return whole * 1000 + std::uint64_t{decimals} * kScales.at(end - point - 1);
  }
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
    is_other_event_ = false;
    member_ = argument_ = nullptr;
    value_.event = {};
    value_.is_complete_event = false;
    value_.number.reset();
    if (part == Part::Gpus) value_.gpu = {};
    stream_ = json;
    const rapidjson::ParseResult result =
        reader_.Parse<rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseStopWhenDoneFlag>(stream_,
                                                                                                 *this);
    value_.end = stream_.Tell();
    value_.error = result.IsError() ? rapidjson::GetParseError_En(result.Code()) : nullptr;
    value_.error_offset = result.Offset();
    return value_;
  }

  void forget_texts() { texts_.release(); }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls a handler
  bool StartObject() { return enter(); }
  bool StartArray() {
    if (depth_ == kInArguments) {
      array_start_ = stream_.src_ - 1;
      sizes_ = 0;
    }
    return enter();
  }
  bool EndObject(rapidjson::SizeType /*count*/) {
    --depth_;
    return true;
  }
  bool EndArray(rapidjson::SizeType /*count*/) {
    if (--depth_ != kInArguments || argument_ == nullptr) return true;
    if (argument_->role == Inputs) event_.inputs.*argument_->inputs = {array_start_, stream_.src_};
    if (argument_->role == Shape && sizes_ != 3) event_.*argument_->shape = {};
    return true;
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (part_ != Part::Events) {
      if (depth_ == 1) key_.assign(text, size);
    } else if (depth_ == 1) {
      member_ = event_members().find({text, size});
      argument_ = nullptr;
    } else if (depth_ == kInArguments && member_ != nullptr && member_->role == Arguments) {
      argument_ = argument_members().find({text, size});
    }
    return true;
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    if (part_ == Part::Events) {
      take_event_value(value);
    } else if (part_ == Part::Gpus) {
      if (depth_ == 1) take_gpu_value(value);
    } else if (part_ == Part::Name) {
      event_.name = kept(value);
    } else if (depth_ == 0 || (depth_ == 1 && key_ == "rank")) {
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
    if (depth_ == 1) key_.clear();
    return true;
  }

  std::string_view kept(std::string_view text) {
    auto* copy = static_cast<char*>(texts_.allocate(text.size() + 1, 1));
    return {copy, text.copy(copy, text.size())};
  }

  void take_event_value(std::string_view value) {
    const Member* member = depth_ == 1 ? member_ : argument_;
    // Flow events are a third of a trace, and nothing of them is needed.
    if (member == nullptr || is_other_event_ || (depth_ > kInArguments) != (member->role == Shape)) return;
    switch (member->role) {
      case Integer:
        event_.*member->number = integer_of(value);
        break;
      case Time:
        event_.*member->number = nanoseconds_of(value);
        break;
      case Text:
        event_.*member->text = kept(value.substr(0, kLongestGpuName));
        break;
      case Shape:
        if (++sizes_ <= 3) (event_.*member->shape).at(sizes_ - 1) = integer_of(value);
        break;
      case Phase:
        value_.is_complete_event = value == "X";
        is_other_event_ = !value_.is_complete_event;
        break;
      case Category:
        event_.category = kept(value);
        break;
      case Name:
        event_.name = kept(within(kLongestEventName, "an event's name", value));
        break;
      case Process:
        take_pid(value);
        break;
      default:
        break;
    }
  }

  void take_pid(std::string_view value) {
    const std::size_t end = value.starts_with('[') ? value.find("] ") : std::string_view::npos;
    if (end != std::string_view::npos) event_.pid_tag = kept(value.substr(0, end + 1));
    event_.pid = integer_of(end == std::string_view::npos ? value : value.substr(end + 2));
  }

  void take_gpu_value(std::string_view value) {
    const std::string_view key = key_;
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
  std::pmr::monotonic_buffer_resource texts_;
  std::string key_;  ///< The last one of a value that is no event.
  const Member* member_ = nullptr;
  const Member* argument_ = nullptr;
  bool is_other_event_ = false;
  std::size_t sizes_ = 0;  ///< So far, of a grid or block.
  const char* array_start_ = nullptr;
};

ValueParser::ValueParser() : handler_(std::make_unique<Handler>()) {}
ValueParser::~ValueParser() = default;

ParsedValue& ValueParser::parse(const char* json, Part part) { return handler_->parse(json, part); }
void ValueParser::forget_texts() { handler_->forget_texts(); }

}  // namespace profdb::ingest::pytorch
