#include "ingest/pytorch/trace_parser.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/pytorch/broken_json.h"
#include "ingest/pytorch/limits.h"
#include "ingest/pytorch/parse_ahead.h"
#include "ingest/pytorch/value_parser.h"

namespace profdb::ingest::pytorch {
namespace {

/// Walks the outer object and its arrays itself, so that it can go on after a broken event.
class TraceParser {
 public:
  TraceParser(TraceFile& file, const std::function<void(TraceEvent&)>& on_event)
      : file_(file), on_event_(on_event) {}

  TraceFacts parse() && {
    parse_list('{', '}', [&] { parse_member(); });
    if (peek()) fail(ErrorKind::BadInput, "it goes on after its JSON, at byte {}", file_.offset());
    return std::move(facts_);
  }

 private:
  /// The next byte that is no white space. Empty at the end of the file.
  std::optional<char> peek() {
    for (;;) {
      const std::string_view ahead = file_.ahead();
      const std::size_t at = ahead.find_first_not_of(" \t\r\n");
      file_.skip(std::min(at, ahead.size()));
      if (at != std::string_view::npos) return ahead[at];
      if (!file_.read_more()) return std::nullopt;
    }
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    file_.skip(1);
    return true;
  }

  /// False if the file has ended.
  bool expect(char wanted) {
    if (take(wanted)) return true;
    if (peek())
      fail(ErrorKind::BadInput, "it is not valid JSON at byte {}: '{}' is missing", file_.offset(), wanted);
    facts_.is_cut = true;
    return false;
  }

  template <class ParseItem>
  void parse_list(char open, char close, const ParseItem& parse_item) {
    if (!expect(open) || take(close)) return;
    do {
      parse_item();
    } while (take(','));
    expect(close);
  }

  void parse_member() {
    if (peek().value_or('"') != '"') expect('"');
    const ParsedValue* name = parse_value(Part::Name);
    if (name == nullptr || !expect(':')) return;
    const std::string key(name->event.name);
    note_vendor(key, "hip_", "cuda_");
    note_vendor(key, "roctracer_", "cupti_");
    if (peek() == '[') {
      const Part part = key == "traceEvents"        ? Part::Events
                        : key == "deviceProperties" ? Part::Gpus
                                                    : Part::Other;
      parse_list('[', ']', [&] {
        if (part == Part::Events && take_stretch()) return;
        ParsedValue* item = parse_value(part);
        if (item != nullptr && item->is_complete_event) take_event(item->event);
        if (item != nullptr && part == Part::Gpus) take_gpu(*item);
      });
    } else if (const ParsedValue* value = parse_value(Part::Other)) {
      if (key == "baseTimeNanoseconds") facts_.base_time_ns = value->number;
      if (key == "distributedInfo") facts_.rank = value->number;
    }
  }

  bool take_stretch() {
    peek();
    const std::unique_ptr<ParseAhead::Stretch> stretch = ahead_.take(file_);
    if (!stretch) return false;
    for (TraceEvent& event : stretch->complete_events) take_event(event);
    file_.skip(stretch->length);
    return true;
  }

  /// Null if it was cut off or skipped.
  ParsedValue* parse_value(Part part) {
    peek();
    for (bool has_more = true;; has_more = file_.read_more()) {
      const std::string_view ahead = file_.ahead();
      parser_.forget_texts();
      ParsedValue& value = parser_.parse(file_.text(), part);
      if (value.end > kLongestValue)
        fail(ErrorKind::BadInput, "a string or event in it is longer than the limit of {} MiB",
             kLongestValue >> 20);
      // The window can end in the middle of a number, a word or an escape.
      constexpr std::size_t kLongestWord = 12;
      const bool is_at_end = value.end + kLongestWord >= ahead.size();
      if (is_at_end && has_more) continue;
      if (value.error == nullptr) {
        file_.skip(value.end);
        return &value;
      }
      const std::optional<std::size_t> length =
          part == Part::Name ? std::nullopt : length_of_broken_value(ahead);
      if (length) return mend(*length, part);
      if (has_more && ahead.size() <= kLongestValue) continue;
      if (!is_at_end) {
        fail(ErrorKind::BadInput, "it is not valid JSON at byte {}: {}", file_.offset() + value.error_offset,
             value.error);
      }
      file_.skip(ahead.size());
      facts_.is_cut = true;
      return nullptr;
    }
  }

  ParsedValue* mend(std::size_t length, Part part) {
    const std::string_view broken = file_.ahead().substr(0, length);
    file_.skip(length);
    mended_ = mended(broken);
    ParsedValue& value = parser_.parse(mended_.c_str(), part);
    const bool is_mended = value.error == nullptr && value.end == mended_.size();
    const bool is_work = contains(broken, "\"stream\"");
    ++(is_mended ? facts_.mended : is_work ? facts_.skipped_work : facts_.skipped);
    return is_mended ? &value : nullptr;
  }

  void take_event(TraceEvent& event) {
    if (is_call_category(event.category)) note_vendor(event.name, "hip", "cu");
    if (event.category.starts_with("xpu_")) facts_.vendor = db::kIntel;
    on_event_(event);
  }

  void take_gpu(const ParsedValue& value) {
    note_vendor(value.gpu.name, "AMD", "NVIDIA");
    if (value.gpu.name.starts_with("Intel")) facts_.vendor = db::kIntel;
    facts_.gpus[value.number.value_or(std::ssize(facts_.gpus))] = value.gpu;
    if (++gpu_count_ > kMostGpus)
      fail(ErrorKind::BadInput, "its deviceProperties list more GPUs than the limit of {}", kMostGpus);
  }

  void note_vendor(std::string_view text, std::string_view amd_start, std::string_view nvidia_start) {
    if (text.starts_with(amd_start)) facts_.vendor = db::kAmd;
    if (text.starts_with(nvidia_start) && facts_.vendor.empty()) facts_.vendor = db::kNvidia;
  }

  TraceFile& file_;
  const std::function<void(TraceEvent&)>& on_event_;
  ValueParser parser_;
  ParseAhead ahead_;
  std::string mended_;  ///< The last value points into it.
  TraceFacts facts_;
  std::size_t gpu_count_ = 0;
};

}  // namespace

bool is_call_category(std::string_view category) {
  return category.ends_with("_runtime") || category.ends_with("_driver") || category == "Runtime";
}

TraceFacts parse_trace(TraceFile& file, const std::function<void(TraceEvent&)>& on_event) {
  return TraceParser(file, on_event).parse();
}

}  // namespace profdb::ingest::pytorch
