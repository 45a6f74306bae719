#include <re2/re2.h>
#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "gpu/duration.h"
#include "gpu/function_name.h"
#include "gpu/kernel_name_spelling.h"
#include "ingest/diagnostics.h"
#include "ingest/format.h"
#include "ingest/open_ranges.h"
#include "ingest/other_formats.h"
#include "ingest/pytorch/event_details.h"
#include "ingest/pytorch/limits.h"
#include "ingest/pytorch/python_stacks.h"
#include "ingest/pytorch/sorted_events.h"

namespace profdb::ingest::pytorch {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
/// An earlier time is not counted from 1970, but from the start of the machine.
constexpr std::int64_t kYear2001 = 1'000'000'000;

/// From "Memcpy HtoD", Intel's "M2D" with M for the host's own memory, or ROCm's
/// "MEMORY_COPY_HOST_TO_DEVICE".
std::string_view direction_in(const std::string& name) {
  static constexpr auto kDirections = std::to_array<std::string_view>(
      {"HtoD", "DtoH", "DtoD", "PtoP", "HtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA"});
  static const RE2 kEnds(R"(([HDPAM])(?:to|2|[A-Z]+_TO_)([HDPAM]))", RE2::Latin1);
  char from = 0;
  char to = 0;
  if (!RE2::PartialMatch(name.starts_with("MEMORY_COPY_") ? name.substr(12) : name, kEnds, &from, &to))
    return "unknown";
  const std::string direction{from == 'M' ? 'H' : from, 't', 'o', to == 'M' ? 'H' : to};
  const auto* found = std::ranges::find(kDirections, direction);
  return found == kDirections.end() ? "unknown" : *found;
}

std::string_view memory_in(std::string_view text) {
  if (text.find("Pageable") != std::string_view::npos) return "pageable";
  if (text.find("Pinned") != std::string_view::npos) return "pinned";
  if (text.find("Managed") != std::string_view::npos) return "managed";
  if (text.find("Array") != std::string_view::npos) return "array";
  return text.find("Device") != std::string_view::npos ? "device" : "";
}

std::optional<db::Dim3> shape_of(const std::array<TraceEvent::Number, 3>& sizes) {
  if (std::ranges::min(sizes) <= 0) return std::nullopt;
  db::Dim3 shape{};
  std::ranges::transform(sizes, shape.begin(), [](TraceEvent::Number size) { return *size; });
  return shape;
}

/// Annotations and operators become push/pop ranges of the default NVTX domain, as they do when PyTorch is
/// traced by Nsight Systems.
class TraceReader final : public Reader {
 public:
  /// With the option `partial`, a trace that breaks off gives the events before the break.
  TraceReader(Input input, const IngestOptions& options)
      : path_(std::move(input.path)), allow_cut_(options.partial) {}

  db::ReportInfo scan() override {
    TraceFile file(path_);
    facts_ = parse_trace(file, [&](TraceEvent& event) { take(event); });
    if (facts_.is_cut && !allow_cut_) {
      fail(ErrorKind::BadInput, "it is cut short at byte {}; {} keeps the events before that", file.offset(),
           option_name("partial"));
    }
    note_left_out(events_->remove_false_zeros());
    note_faults(events_->remove_overlong_durations());
    events_->link_calls();
    if (events_->count() == 0)
      fail(ErrorKind::BadInput, "the trace has no kernels, copies, operators or annotations");
    return {.digest = file.digest(),
            .bytes = file.offset(),
            .unix_time = start_time(),
            .origin_ns = origin_ns(),
            .may_move_origin = true,
            .rank = facts_.rank >= 0 ? facts_.rank : std::nullopt,
            .partial = facts_.is_cut};
  }

  void read(RecordSink& sink) override {
    double done = 0;
    bool has_kernels = false;
    events_->for_each([&](EventKind kind, const TraceEvent& event, std::int64_t host_time_ns) {
      if (kind == EventKind::Python) return stacks_.enter(event, *event.details);
      has_kernels |= kind == EventKind::Kernel;
      sink.add(build(kind, event, host_time_ns), ++done / static_cast<double>(events_->count()));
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
    if (kind == EventKind::Python) {
      event.details = stacks_.frame_of(event.name);
      if (event.details && event.start_ns > 0 && event.duration_ns >= 0) events_->add(*kind, event);
      return;
    }
    if (!event.pid_tag.empty() && pid_tag_.empty()) pid_tag_ = event.pid_tag;
    if (!event.pid_tag.empty() && event.pid_tag != pid_tag_) fail_on_merged_ranks();
    const bool is_on_gpu = kind > EventKind::Call;
    if (!gpu::is_possible_duration(static_cast<double>(event.duration_ns.value_or(-1))))
      event.duration_ns.reset();
    // The profiler writes 0 for the time of a record that the GPU never completed.
    if (event.start_ns < 0 || (event.start_ns == 0 && event.duration_ns <= 0))
      return note_left_out({.on_host = is_on_gpu ? 0 : 1, .on_gpu = is_on_gpu ? 1 : 0});
    if (!event.duration_ns && is_on_gpu) diagnostics_.add_untimed_work();
    if (!event.duration_ns && !is_on_gpu)
      diagnostics_.add("no_end", "a range or call has no possible duration, so it has no end");
    event.details = details_.add(*kind, event);
    events_->add(*kind, event);
  }

  void note_faults(std::int64_t overlong) {
    const auto note = [&](std::string_view code, std::string_view message, std::int64_t count) {
      if (count > 0) diagnostics_.add(code, message, count);
    };
    note("broken_json", "an event was not valid JSON, and was mended", facts_.mended);
    note("broken_json", "an event was not valid JSON, and was left out", facts_.skipped);
    note("lost_events", "a kernel or copy was not valid JSON, and was left out", facts_.skipped_work);
    note("overlong_duration",
         "a kernel's duration runs on over many later kernels of its own stream, so it cannot be right and "
         "was left out",
         overlong);
    note("too_many_shapes", "the operators have too many different inputs, so the later ones have no shapes",
         details_.has_lost_inputs() ? 1 : 0);
  }

  std::optional<std::int64_t> origin_ns() const {
    std::int64_t sum = 0;
    const bool overflows =
        __builtin_add_overflow(facts_.base_time_ns.value_or(0), events_->first_start_ns(), &sum);
    return overflows ? std::nullopt : std::optional(sum);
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

  std::int64_t start_of(const TraceEvent& event) const { return *event.start_ns - events_->first_start_ns(); }

  db::Record build(EventKind kind, const TraceEvent& event, std::int64_t host_time_ns) {
    if (kind >= EventKind::Call && event.pid) process_ = db::Process{*event.pid};
    if (kind == EventKind::Kernel) return kernel(event, host_time_ns);
    if (kind == EventKind::Call) {
      return db::ApiCall{std::string(event.name),
                         start_of(event),
                         event.duration_ns,
                         process_,
                         event.tid,
                         event.correlation,
                         stacks_.site_of_call(event)};
    }
    if (kind < EventKind::Call) return range(event, kind == EventKind::Operator);
    return transfer(event, kind == EventKind::Memset);
  }

  db::Event range(const TraceEvent& event, bool is_operator) {
    db::Event record{.name_space = std::string(db::kDefaultDomain),
                     .name = std::string(event.name),
                     .kind = "push_pop",
                     .start_ns = start_of(event),
                     .duration_ns = event.duration_ns,
                     .thread_id = event.tid,
                     .op = details_.enter_range(event)};
    if (record.op) record.site = stacks_.enter_operator(event);
    if (event.pid) record.process = db::Process{*event.pid};
    OpenRanges::Range opened{.domain_name = record.name_space, .attributes = {.name = record.name}};
    if (event.duration_ns) opened.end = *record.start_ns + *event.duration_ns;
    if (is_operator) {
      record.namespace_id = opened.attributes.category = db::kOperatorCategory;
      opened.attributes.has_attributes = true;
    }
    record.depth = open_.open(thread_of(event), *record.start_ns, std::move(opened));
    if (!record.depth)
      diagnostics_.add("too_many_ranges", "a range was nested too deeply to count for its launches");
    return record;
  }

  db::TracedLaunch kernel(const TraceEvent& event, std::int64_t launch_time_ns) {
    db::TracedLaunch launch{.setup = setup_of(event),
                            .start_ns = start_of(event),
                            .thread_id = event.tid,
                            .api_call_id = event.correlation,
                            .collective = details_.collective_of(event, launch_time_ns)};
    if (event.duration_ns) launch.duration_ns = static_cast<double>(*event.duration_ns);
    if (event.pid) {
      launch.nvtx = open_.state_of(thread_of(event), launch_time_ns - events_->first_start_ns());
    } else {
      diagnostics_.add("no_launch_call", "a kernel's launching call was not traced, so it has no ranges");
    }
    return launch;
  }

  std::shared_ptr<const db::Action> setup_of(const TraceEvent& event) {
    constexpr std::size_t kMostSetupBytes = 16 << 20;
    if (setup_bytes_ > kMostSetupBytes) {
      setups_.clear();
      setup_bytes_ = 0;
    }
    const TraceEvent::Number pid = process_ ? TraceEvent::Number(process_->pid) : std::nullopt;
    std::shared_ptr<const db::Action>& known =
        setups_[{event.name.data(),
                 {event.grid[0], event.grid[1], event.grid[2], event.block[0], event.block[1], event.block[2],
                  pid, event.device, event.context, event.stream, event.registers, event.shared_bytes}}];
    if (known) return known;

    const std::string name(event.name);
    const std::string_view signature = signature_of(name);
    db::Action action{.name = signature.empty() ? "<unnamed>" : std::string(gpu::function_name(signature)),
                      .demangled_name = std::string(signature),
                      .mangled_name = name.starts_with("_Z") ? name : "",
                      .grid = shape_of(event.grid),
                      .block = shape_of(event.block),
                      .process = process_,
                      .context_id = event.context,
                      .stream_id = event.stream};
    if (event.registers >= 0) action.resources.registers = event.registers;
    if (event.shared_bytes >= 0) action.resources.shared_bytes = event.shared_bytes;
    if (event.device >= 0) action.device = device(*event.device);
    setup_bytes_ += sizeof action + name.size() + signature.size();
    return known = std::make_shared<const db::Action>(std::move(action));
  }

  /// The profiler leaves a symbol as it is where its demangler fails.
  std::string_view signature_of(const std::string& name) {
    if (!name.starts_with("_Z")) return name;
    const auto [known, is_new] = signatures_.try_emplace(name);
    if (is_new) known->second = gpu::demangle(name);
    return known->second;
  }

  /// On ROCm, kernels number their GPU otherwise than deviceProperties does. That matters only if its GPUs
  /// differ.
  db::Device listed_gpu(std::int64_t ordinal) const {
    const auto listed = facts_.gpus.find(ordinal);
    if (listed != facts_.gpus.end() && facts_.vendor != db::kAmd) return listed->second;
    if (facts_.gpus.empty()) return {};
    const db::Device& first = facts_.gpus.begin()->second;
    const bool are_alike = std::ranges::all_of(facts_.gpus, [&](const auto& it) {
      return it.second.name == first.name && it.second.sm_count == first.sm_count;
    });
    return are_alike ? first : db::Device{.warp_size = first.warp_size};
  }

  std::shared_ptr<const db::Device> device(std::int64_t ordinal) {
    if (const auto known = devices_.find(ordinal); known != devices_.end()) return known->second;
    if (devices_.size() >= kMostGpus) devices_.clear();
    db::Device gpu = listed_gpu(ordinal);
    gpu.vendor = facts_.vendor;
    gpu.ordinal = ordinal;
    return devices_[ordinal] = std::make_shared<const db::Device>(std::move(gpu));
  }

  /// From "Memcpy HtoD (Pageable -> Device)" or "Memset (Device)".
  db::Transfer transfer(const TraceEvent& event, bool is_memset) const {
    const std::string_view name = event.name;
    const std::size_t arrow = name.find("->");
    return {.is_memset = is_memset,
            .direction = direction_in(std::string(name)),
            .start_ns = start_of(event),
            .duration_ns = event.duration_ns,
            .bytes = event.bytes,
            .source_memory = arrow == std::string_view::npos ? "" : memory_in(name.substr(0, arrow)),
            .destination_memory = memory_in(name.substr(arrow == std::string_view::npos ? 0 : arrow)),
            .process = process_,
            .device = event.device,
            .stream_id = event.stream,
            .api_call_id = event.correlation};
  }

  std::filesystem::path path_;
  bool allow_cut_;
  TraceFacts facts_;
  std::optional<SortedEvents> events_{std::in_place};
  Diagnostics diagnostics_;
  OpenRanges open_;
  EventDetails details_;
  PythonStacks stacks_;
  std::string pid_tag_;
  std::map<std::string, std::string> signatures_;  ///< By symbol.
  /// By the name's address, and the numbers of the setup.
  using SetupKey = std::pair<const void*, std::array<TraceEvent::Number, 12>>;
  std::unordered_map<SetupKey, std::shared_ptr<const db::Action>, boost::hash<SetupKey>> setups_;
  std::size_t setup_bytes_ = 0;
  std::map<std::int64_t, std::shared_ptr<const db::Device>> devices_;
  std::optional<db::Process> process_;  ///< A trace is of one process, which its calls name.
};

/// Whether a text begins like a trace of the PyTorch profiler, and not like another tool's Trace Event JSON.
bool is_trace_text(std::string_view start) {
  static const RE2 kMark(
      R"re("deviceProperties"\s*:|"cat"\s*:\s*"(?:cpu_op|Operator|(?:cuda|xpu)_runtime|python_function|[Kk]ernel)")re",
      RE2::Latin1);
  return trim(start).starts_with('{') &&
         RE2::PartialMatch(re2::StringPiece(start.data(), start.size()), kMark);
}

/// Of a file that may be gzipped; nothing if that is damaged.
std::optional<std::string> readable_start(const Input& input) {
  try {
    return input.is_pipe() ? input.first_bytes() : first_unpacked_bytes(input.path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_trace(const Input& input) {
  if (input.is_in_folder && input.extension() != ".json" && input.extension() != ".gz") return false;
  return is_trace_text(readable_start(input).value_or(""));
}

bool is_damaged_trace(const Input& input) {
  return to_lower(input.path.filename().string()).ends_with(".json.gz") && !readable_start(input);
}

}  // namespace

Format input_format() {
  return {.name = "pytorch-trace",
          .traits = {.profiler = "the PyTorch profiler", .has_timeline = true, .coarsest_tick_ns = 1000},
          .is_its_file = is_trace,
          .is_meant = is_damaged_trace,
          .open = make_reader<TraceReader>};
}

}  // namespace profdb::ingest::pytorch
