#include "ingest/pytorch/trace_parser.h"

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
});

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

[[noreturn]] void fail_on_long_string() {
  fail(ErrorKind::BadInput, "a string in it is longer than the limit of {} MiB", kLongestString >> 20);
}

/// RapidJSON gathers each string in a buffer that it grows without end.
struct BoundedAllocator : rapidjson::CrtAllocator {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls an allocator
  void* Realloc(void* block, std::size_t old_size, std::size_t new_size) {
    if (old_size > kLongestString) fail_on_long_string();
    void* grown = CrtAllocator::Realloc(block, old_size, new_size);
    if (grown == nullptr) throw std::bad_alloc();
    return grown;
  }
};

/// Follows the place in the document. Numbers arrive as text.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(const std::function<void(TraceEvent&)>& on_event) : on_event_(on_event) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls a handler
  bool StartObject() { return enter(); }
  bool StartArray() { return enter(); }
  bool EndArray(rapidjson::SizeType /*count*/) { return leave(); }

  bool EndObject(rapidjson::SizeType /*count*/) {
    if (depth_ == kItem && part_ == Part::Events) {
      if (event_.category == "cuda_runtime" || event_.category == "cuda_driver" ||
          event_.category == "Runtime")
        note_vendor(event_.name, "hip", "cu");
      if (event_.phase == "X") on_event_(event_);
      event_ = {};
    } else if (depth_ == kItem && part_ == Part::Gpus) {
      note_vendor(gpu_.name, "AMD", "NVIDIA");
      facts.gpus[gpu_id_.value_or(std::ssize(facts.gpus))] = std::exchange(gpu_, {});
      gpu_id_.reset();
      if (++gpu_count_ > kMostGpus)
        fail(ErrorKind::BadInput, "its deviceProperties list more GPUs than the limit of {}", kMostGpus);
    }
    return leave();
  }

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (depth_ < keys_.size()) keys_[depth_].assign(text, size);
    if (depth_ == 1) {
      note_vendor(keys_[1], "hip_", "cuda_");
      note_vendor(keys_[1], "roctracer_", "cupti_");
      part_ = keys_[1] == "traceEvents"        ? Part::Events
              : keys_[1] == "deviceProperties" ? Part::Gpus
                                               : Part::Other;
    }
    return true;
  }

  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (size > kLongestString) fail_on_long_string();
    const std::string_view value(text, size);
    if (part_ == Part::Events) {
      take_event_value(value);
    } else if (part_ == Part::Gpus) {
      if (depth_ == kItem) take_gpu_value(value);
    } else if (depth_ == 1 && keys_[1] == "baseTimeNanoseconds") {
      facts.base_time_ns = integer_of(value);
    } else if (depth_ == 2 && keys_[1] == "distributedInfo" && keys_[2] == "rank") {
      facts.rank = integer_of(value);
    }
    return true;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  TraceFacts facts;

 private:
  enum class Part { Other, Events, Gpus };
  /// The depth inside one event or one GPU.
  static constexpr std::size_t kItem = 3;

  bool enter() {
    if (++depth_ > kMaxDepth)
      fail(ErrorKind::BadInput, "its JSON is nested deeper than the limit of {}", kMaxDepth);
    if (depth_ < keys_.size()) keys_[depth_].clear();
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  void note_vendor(std::string_view text, std::string_view amd_start, std::string_view nvidia_start) {
    if (text.starts_with(amd_start)) facts.vendor = db::kAmd;
    if (text.starts_with(nvidia_start) && facts.vendor.empty()) facts.vendor = db::kNvidia;
  }

  void take_event_value(std::string_view value) {
    const std::string_view key = keys_[kItem];
    if (depth_ > kItem) {
      if (key == "args") take_argument(value);
    } else if (depth_ == kItem) {
      if (key == "ph") event_.phase = value;
      if (key == "cat") event_.category = value;
      if (key == "name") event_.name = within(kLongestEventName, "an event's name", value);
      if (key == "pid") event_.pid = integer_of(value);
      if (key == "tid") event_.tid = integer_of(value);
      // Flow events are a third of a trace, and their times are not needed.
      if (!event_.phase.empty() && event_.phase != "X") return;
      if (key == "ts") event_.start_ns = nanoseconds_of(value);
      if (key == "dur") event_.duration_ns = nanoseconds_of(value);
    }
  }

  void take_argument(std::string_view value) {
    const std::string_view key = keys_[kItem + 1];
    if (depth_ == kItem + 1) {
      const auto* field = std::ranges::find(kArguments, key, &NumberField::first);
      if (field != kArguments.end()) event_.*field->second = integer_of(value);
    } else if (key == "grid" || key == "block") {
      std::vector<std::int64_t>& shape = key == "grid" ? event_.grid : event_.block;
      if (shape.size() <= 3) shape.push_back(integer_of(value).value_or(0));
    }
  }

  void take_gpu_value(std::string_view value) {
    const std::string_view key = keys_[kItem];
    if (key == "id") gpu_id_ = integer_of(value);
    if (key == "name") gpu_.name = within(kLongestGpuName, "a GPU's name", value);
    if (key == "computeMajor") gpu_.major = integer_of(value);
    if (key == "computeMinor") gpu_.minor = integer_of(value);
    if (key == "numSms") gpu_.sm_count = integer_of(value);
    if (key == "warpSize") gpu_.warp_size = integer_of(value);
  }

  const std::function<void(TraceEvent&)>& on_event_;
  std::size_t depth_ = 0;
  std::array<std::string, kItem + 2> keys_;  ///< The last one seen at each depth.
  Part part_ = Part::Other;
  TraceEvent event_;
  db::Device gpu_;
  Number gpu_id_;
  std::size_t gpu_count_ = 0;
};

}  // namespace

TraceFacts parse_trace(TraceFile& file, const std::function<void(TraceEvent&)>& on_event) {
  Handler handler(on_event);
  rapidjson::GenericReader<rapidjson::UTF8<>, rapidjson::UTF8<>, BoundedAllocator> reader;
  const rapidjson::ParseResult result = reader.Parse<rapidjson::kParseNumbersAsStringsFlag>(file, handler);
  if (result.IsError() && !file.is_at_end()) {
    fail(ErrorKind::BadInput, "it is not valid JSON at byte {}: {}", result.Offset(),
         rapidjson::GetParseError_En(result.Code()));
  }
  if (!file.is_at_end()) fail(ErrorKind::BadInput, "it goes on after its JSON, at byte {}", file.Tell());
  handler.facts.is_cut = result.IsError();
  return std::move(handler.facts);
}

}  // namespace profdb::ingest::pytorch
