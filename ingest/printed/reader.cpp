#include "ingest/printed/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/function_name.h"
#include "ingest/printed/metric_catalog.h"
#include "ingest/printed/numbers.h"

namespace profdb::ingest {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::uint64_t kLargestExactDouble = std::uint64_t{1} << 53;
/// What the profiler prints for a launch whose report does not number its device.
constexpr std::int64_t kNoDevice = 255;

/// "(16, 16, 1)". A failed launch has "(0, 0, 0)", which is no shape.
std::optional<db::Dim3> parse_shape(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string_view> sizes = split(text, ',');
  db::Dim3 shape{};
  if (sizes.size() != shape.size()) return std::nullopt;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t size = parse_id(trim(sizes[axis])).value_or(0);
    if (size <= 0) return std::nullopt;
    shape[axis] = size;
  }
  return shape;
}

db::Device device_of(const PrintedLaunch& launch, Diagnostics& diagnostics) {
  db::Device device{
      .vendor = db::kNvidia, .name = launch.device_name, .ordinal = parse_id(launch.device_index)};
  if (device.ordinal == kNoDevice) device.ordinal.reset();
  // "8.6" in every locale, until a spreadsheet makes it "8,6", or "8" of "8.0".
  if (const auto version = parse_small_number(launch.compute_capability);
      version && *version >= 1 && *version < 1000) {
    const std::int64_t tenths = std::llround(*version * 10);
    device.major = tenths / 10;
    device.minor = tenths % 10;
  } else if (const std::string_view text = launch.compute_capability; !text.empty() && !version) {
    diagnostics.add("not_a_number", fmt::format("\"{}\" is not a compute capability", text));
  }
  return device;
}

/// The kind follows from the metric and not from how the number is spelt, which a spreadsheet changes.
Value value_of(const Decimal& number, const MetricMeaning& meaning) {
  const std::optional<std::uint64_t> whole = number.to_integer();
  if (whole && (meaning.content != MetricMeaning::Content::Quantity || *whole > kLargestExactDouble))
    return *whole;
  return number.to_double();
}

/// Half of the last printed digit of a duration that is already scaled to ns.
double rounding_ns(const Decimal& duration, int unit_exponent) {
  // The profiler prints at least two decimals. Fewer only means that they were zeros.
  const int last_digit =
      duration.scientific ? duration.exponent : std::min(duration.exponent, unit_exponent - 2);
  return Decimal{.digits = "5", .exponent = std::max(last_digit, 0) - 1}.to_double();
}

std::string finding_type(std::string_view printed) {
  const std::string type = to_lower(printed);
  if (type == "ok" || type == "inf") return "ok";
  if (type == "opt") return "optimization";
  if (type == "wrn") return "warning";
  return type == "err" ? "error" : "none";
}

void add_finding(db::Action& action, const PrintedFinding& printed) {
  if (action.rule_results.empty() || action.rule_results.back().identifier != printed.rule) {
    action.rule_results.push_back({.identifier = printed.rule, .section = printed.section});
  }
  db::Finding finding{.type = finding_type(printed.type),
                      .message = printed.message,
                      .speedup = parse_small_number(printed.speedup)};
  if (finding.speedup) {
    const std::string scope = to_lower(printed.speedup_type);
    finding.speedup_type = scope == "local" || scope == "global" ? scope : "unknown";
  }
  action.rule_results.back().findings.push_back(std::move(finding));
}

/// A value without the list that --print-metric-instances adds: "24" of "24 (8; 16)".
std::string_view without_instances(std::string_view text) {
  return text.ends_with(')') ? text.substr(0, text.find(" (")) : text;
}

/// The "Kernel Time" of older versions, "2020-May-29 12:02:46". It names no zone, and is taken as UTC.
std::optional<std::int64_t> parse_kernel_time(std::string_view text) {
  std::tm time{};
  if (strptime(std::string(text).c_str(), "%Y-%b-%d %H:%M:%S", &time) == nullptr) return std::nullopt;
  return timegm(&time);
}

/// Turns printed text into values. The number format takes a pass of its own.
class PrintedReader final : public Reader {
 public:
  PrintedReader(OpenLaunches open, Input input, const IngestOptions& options)
      : open_(open),
        input_(std::move(input)),
        chosen_mark_(options.decimal_mark),
        allow_cut_(options.partial) {}

  db::ReportInfo scan() override {
    const auto source = open_(pass_.emplace(input_.rewound(), allow_cut_));
    std::optional<PrintedLaunch> launch = source->next();
    if (!launch) fail(ErrorKind::BadInput, "{}", source->why_empty());
    db::ReportInfo info{.unix_time = parse_kernel_time(launch->time), .host = launch->host, .rounded = true};

    DecimalMarkEvidence evidence;
    for (; launch; launch = source->next()) {
      for (const PrintedValue& value : launch->values) {
        if (catalog_.meaning_of(value.heading).content == MetricMeaning::Content::Text) continue;
        evidence.observe(without_instances(value.text), value.line);
      }
    }
    mark_ = evidence.decide(chosen_mark_);
    info.partial = pass_->was_cut();
    input_.digest_into(info);
    size_ = info.bytes;
    return info;
  }

  void read(RecordSink& sink) override {
    const auto source = open_(pass_.emplace(input_.rewound(), allow_cut_));
    while (std::optional<PrintedLaunch> launch = source->next()) {
      sink.add(build(std::move(*launch)),
               static_cast<double>(pass_->lines.bytes_read()) / static_cast<double>(size_));
    }
    pass_->diagnostics.send_to(sink);
  }

 private:
  db::Action build(PrintedLaunch launch) {
    const bool has_function = !launch.function_name.empty() && !gpu::is_cut_short(launch.function_name);
    db::Action action{
        .name = has_function ? launch.function_name : std::string(gpu::function_name(launch.kernel)),
        .demangled_name = launch.kernel,
        .mangled_name = launch.kernel.starts_with("_Z") ? launch.kernel : launch.mangled_name,
        .grid = parse_shape(launch.grid),
        .block = parse_shape(launch.block),
        .device = std::make_shared<const db::Device>(device_of(launch, pass_->diagnostics)),
        .thread_id = parse_id(launch.thread_id),
        .context_id = parse_id(launch.context),
        .stream_id = parse_id(launch.stream),
        .api_call_id = parse_id(launch.api_call_id),
        .unix_time = parse_kernel_time(launch.time),
        .nvtx = std::move(launch.nvtx)};
    if (const auto pid = parse_id(launch.process_id))
      action.process = {*pid, launch.host, launch.process_name};
    for (const PrintedValue& value : launch.values) add_value(action, value);
    for (const PrintedFinding& finding : launch.findings) add_finding(action, finding);
    return action;
  }

  void add_value(db::Action& action, const PrintedValue& printed) {
    const MetricMeaning& meaning = catalog_.meaning_of(printed.heading);
    db::Metric& metric = action.metrics.emplace_back(db::Metric{.name = meaning.name, .unit = meaning.unit});
    if (meaning.unit_is_unknown) {
      pass_->diagnostics.add(
          "unknown_unit", fmt::format("the unit \"{}\" of {} is unknown, so its values are kept as written",
                                      printed.heading.unit, meaning.name));
    }

    const std::string_view text = without_instances(printed.text);
    std::optional<Decimal> number;
    if (meaning.content != MetricMeaning::Content::Text ||
        text.find_first_not_of("0123456789") == std::string_view::npos) {
      number = parse_decimal(text, mark_);
    }
    if (!number) {
      metric.value = value_of_words(meaning, printed.text);
      return;
    }
    if (text.size() < printed.text.size()) {
      pass_->diagnostics.add("instances_left_out",
                             "instance values are not read from printed output; ingest the report for them");
    }
    number->exponent += meaning.exponent;
    metric.value = value_of(*number, meaning);

    if (meaning.name != "gpu__time_duration.sum" || meaning.unit) return;
    if (number->to_double() > 0) {
      action.properties["duration_rounding_ns"] = fmt::format("{}", rounding_ns(*number, meaning.exponent));
    } else {
      metric.value = kNaN;  // No launch that ran takes no time.
    }
  }

  Value value_of_words(const MetricMeaning& meaning, std::string_view text) {
    const std::string word = to_lower(text);
    if (word.empty() || word == "n/a" || word == "(!) n/a" || word == "no data") return {};
    if (meaning.content == MetricMeaning::Content::Text) return std::string(text);
    if (word == "nan" || word == "-nan" || word == "(!) nan") return kNaN;
    if (word == "inf" || word == "infinity") return kInfinity;
    if (word == "-inf" || word == "-infinity") return -kInfinity;
    if (meaning.content == MetricMeaning::Content::Property && !word.starts_with('#'))
      return std::string(text);
    pass_->diagnostics.add("not_a_number",
                           fmt::format("\"{}\" is not a number, so {} has no value", text, meaning.name));
    return {};
  }

  OpenLaunches open_;
  Input input_;
  std::optional<DecimalMark> chosen_mark_;
  bool allow_cut_;
  std::optional<Pass> pass_;
  MetricCatalog catalog_;  ///< The actions' metric names point into it.
  DecimalMark mark_ = DecimalMark::Point;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Reader> make_printed_reader(OpenLaunches open, Input input, const IngestOptions& options) {
  return std::make_unique<PrintedReader>(open, std::move(input), options);
}

}  // namespace profdb::ingest
