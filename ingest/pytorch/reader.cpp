#include "ingest/pytorch/reader.h"

#include <re2/re2.h>

#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "db/store/traits.h"
#include "gpu/duration.h"
#include "ingest/pytorch/record_builder.h"

namespace profdb::ingest::pytorch {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
/// An earlier time is not counted from 1970, but from the start of the machine.
constexpr std::int64_t kYear2001 = 1'000'000'000;

class TraceReader final : public Reader {
 public:
  TraceReader(std::filesystem::path path, bool allow_cut) : path_(std::move(path)), allow_cut_(allow_cut) {}

  db::ReportInfo scan() override {
    TraceFile file(path_);
    facts_ = parse_trace(file, [&](TraceEvent& event) { take(event); });
    if (facts_.is_cut && !allow_cut_) {
      fail(ErrorKind::BadInput, "it is cut short at byte {}; {} keeps the events before that", file.Tell(),
           option_name("partial"));
    }
    note_left_out(events_->remove_false_zeros());
    if (events_->count() == 0)
      fail(ErrorKind::BadInput, "the trace has no kernels, copies, operators or annotations");
    return {.digest = file.digest(),
            .format = "pytorch-trace",
            .traits = {.profiler = "the PyTorch profiler", .has_timeline = true, .coarsest_tick_ns = 1000},
            .bytes = file.Tell(),
            .unix_time = start_time(),
            .rank = facts_.rank >= 0 ? facts_.rank : std::nullopt,
            .partial = facts_.is_cut};
  }

  void read(RecordSink& sink) override {
    RecordBuilder builder(facts_, events_->first_start_ns(), diagnostics_);
    double done = 0;
    bool has_kernels = false;
    events_->for_each([&](EventKind kind, const TraceEvent& event, std::int64_t host_time_ns) {
      has_kernels |= kind == EventKind::Kernel;
      sink.add(builder.build(kind, event, host_time_ns), ++done / static_cast<double>(events_->count()));
    });
    events_.reset();
    if (!has_kernels) {
      diagnostics_.add("no_kernels",
                       "the trace has no kernels; profile with the activity ProfilerActivity.CUDA");
    }
    diagnostics_.send_to(sink);
  }

 private:
  void take(TraceEvent& event) {
    const std::optional<EventKind> kind = kind_of(event);
    if (!kind) return;
    const bool is_on_gpu = kind > EventKind::Call;
    if (!gpu::is_possible_duration(static_cast<double>(event.duration_ns.value_or(-1))))
      event.duration_ns.reset();
    // The profiler writes 0 for the time of a record that the GPU never completed.
    if (event.start_ns < 0 || (event.start_ns == 0 && event.duration_ns <= 0))
      return note_left_out({.on_host = is_on_gpu ? 0 : 1, .on_gpu = is_on_gpu ? 1 : 0});
    if (!event.duration_ns && is_on_gpu) diagnostics_.add_untimed_work();
    if (!event.duration_ns && !is_on_gpu)
      diagnostics_.add("no_end", "a range or call has no possible duration, so it has no end");
    events_->add(*kind, event);
  }

  void note_left_out(SortedEvents::Counts events) {
    if (events.on_host > 0)
      diagnostics_.add("no_time", "an event without a time was left out", events.on_host);
    if (events.on_gpu > 0)
      diagnostics_.add("no_timestamps", "a launch or copy without a time was left out", events.on_gpu);
  }

  std::optional<std::int64_t> start_time() const {
    const std::int64_t seconds =
        facts_.base_time_ns.value_or(0) / kSecond + events_->first_start_ns() / kSecond;
    return seconds > kYear2001 ? std::optional(seconds) : std::nullopt;
  }

  std::filesystem::path path_;
  bool allow_cut_;
  TraceFacts facts_;
  std::optional<SortedEvents> events_{std::in_place};
  Diagnostics diagnostics_;
};

}  // namespace

bool is_trace_text(std::string_view start) {
  static const RE2 kMark(
      R"re("deviceProperties"\s*:|"cat"\s*:\s*"(?:cpu_op|Operator|cuda_runtime|python_function|[Kk]ernel)")re",
      RE2::Latin1);
  return trim(start).starts_with('{') &&
         RE2::PartialMatch(re2::StringPiece(start.data(), start.size()), kMark);
}

bool is_trace(const std::filesystem::path& path) {
  try {
    return is_trace_text(TraceFile(path).ahead());
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Reader> make_reader(const std::filesystem::path& path, bool allow_cut) {
  return std::make_unique<TraceReader>(path, allow_cut);
}

}  // namespace profdb::ingest::pytorch
