// The results of benchmark suites, whichever tool wrote them.

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/text.h"
#include "gpu/duration.h"
#include "ingest/benchmark/tools.h"
#include "ingest/format.h"

namespace profdb::ingest::benchmark {
namespace {

/// A file is held in memory.
constexpr std::uint64_t kMostMebibytes = 128;

/// Each tool's JSON, by keys that come near its start.
bool is_json_of_results(std::string_view start) {
  static const RE2 kKeys(
      R"re((?s)^(?:\{.*(?:"(?:machine_info|real_time|num_cpus|nvbench|benches|states)"\s*:|"benchmarks"\s*:.*"fullname"))re"
      R"re(|\[[^\]]*?"(?:unit|value)"\s*:))re",
      RE2::Latin1);
  const std::size_t at = find_document(start);
  return at != std::string_view::npos &&
         (contains(start.substr(0, at), "BENCHMARK_DATA") ||
          RE2::PartialMatch(re2::StringPiece(&start[at], start.size() - at), kKeys));
}

std::string start_of(const Input& input) { return input.first_bytes(std::size_t{256} << 10); }

bool has_results(const Input& input) {
  static const RE2 kExtension(R"(|\.(?:json|js|csv|tsv|txt|log|out))");
  if (input.is_in_folder && !RE2::FullMatch(input.extension(), kExtension)) return false;
  const std::string start = start_of(input);
  if (start.substr(0, 1000).find('\0') != std::string::npos) return false;
  const auto has = [&](std::string_view key) { return contains(start, key); };
  if (is_json_of_results(start))
    return has("\"benchmarks\"") || has("BENCHMARK_DATA") || has("\"benches\"") ||
           (has("\"name\"") && has("\"unit\""));
  // A folder holds other tables of names and values too.
  return is_table(start, input.is_in_folder);
}

/// Programs that wrote to one file, one after the other, are one run.
std::vector<Suite> read_json(const std::string& text, const std::filesystem::path& file) {
  std::vector<Suite> suites;
  for_each_document(text, [&](const Node& root) {
    const std::span<const Node> benchmarks = root["benchmarks"].items();
    if (root["entries"].exists()) {
      suites = read_history(root);
    } else if (root.is_array() || !benchmarks.empty()) {
      Suite suite = root.is_array()                         ? read_custom(root)
                    : benchmarks.front()["states"].exists() ? read_nvbench(root, file)
                    : benchmarks.front()["stats"].exists()  ? read_pytest(root)
                                                            : read_google(root);
      const auto gpu =
          suite.gpu.empty() ? nullptr : std::make_shared<const db::Device>(db::Device{.name = suite.gpu});
      for (Result& result : suite.results) {
        result.identity.program = suite.program.substr(suite.program.find_last_of("/\\") + 1);
        if (!result.device) result.device = gpu;
      }
      if (suites.empty()) return suites.push_back(std::move(suite));
      std::ranges::move(suite.results, std::back_inserter(suites.front().results));
    }
  });
  return suites;
}

/// Gives it its value, or else a status that says why it has none.
void settle(Result& result) {
  if (result.name.empty()) fail(ErrorKind::BadInput, "one of its results has no name");
  std::erase_if(result.samples, [](double it) { return !std::isfinite(it); });
  if (!result.value) result.value = median_if_any(result.samples);
  const double value = result.value.value_or(NAN);
  if (result.status == Result::Status::Measured &&
      !(result.identity.is_timed() ? gpu::is_possible_duration(value) : std::isfinite(value)))
    result.status = Result::Status::Failed;
  if (result.status == Result::Status::Failed && result.reason.empty())
    result.reason = "it has no valid result";
  if (result.status != Result::Status::Measured) result.value.reset();
}

class BenchmarkReader final : public Reader {
 public:
  BenchmarkReader(const Input& input, const IngestOptions& options) : device_(trim(options.device)) {
    if (input.rewound().seekg(0, std::ios::end).tellg() > static_cast<std::streamoff>(kMostMebibytes << 20U))
      fail(ErrorKind::BadInput, "it is larger than the limit of {} MiB for benchmark results",
           kMostMebibytes);
    input.digest_into(file_);
    suites_ = is_json_of_results(start_of(input)) ? read_json(input.first_bytes(file_.bytes), input.path)
                                                  : read_table(input.rewound(), options);
    if (suites_.empty() || suites_.front().results.empty())
      fail(ErrorKind::BadInput, "it has no benchmark results");
    for (Suite& suite : suites_) std::ranges::for_each(suite.results, settle);
  }

  std::size_t report_count() const override { return suites_.size(); }

  db::ReportInfo scan() override {
    const Suite& suite = suites_[next_];
    const bool names_gpu =
        std::ranges::any_of(suite.results, [](const Result& it) { return it.device != nullptr; });
    Hasher hasher;
    const Digest content = suite.is_entry ? digest_of_entry(suite) : file_.digest;
    hasher.append(content.view()).field(names_gpu ? "" : device_);
    db::ReportInfo info{.digest = hasher.digest(),
                        .bytes = file_.bytes / suites_.size(),
                        .unix_time = suite.unix_time,
                        .tool_version = suite.tool,
                        .host = suite.host,
                        .command_line = suite.command_line,
                        .run = suite.run,
                        // In a bare list, two builds can have the same few digits.
                        .may_repeat = !suite.unix_time && suite.command_line.empty()};
    if (!names_gpu && device_.empty()) info.properties["gpu_unknown"] = "1";
    if (suites_.size() == 1) {
      info.run.name.clear();
    } else if (info.run.name.empty()) {
      info.run.name = RunInfo{.commit = suite.run.commit}.short_commit();
    }
    return info;
  }

  void read(RecordSink& sink) override {
    const Suite& suite = suites_[next_++];
    std::string name = device_.empty() ? suite.cpu : device_;
    if (!suite.variant.empty())
      name = name.empty() ? suite.variant : fmt::format("{} ({})", name, suite.variant);
    const auto device = name.empty() ? nullptr : std::make_shared<const db::Device>(db::Device{.name = name});
    const double progress = static_cast<double>(next_) / static_cast<double>(suites_.size());
    for (const Result& result : suite.results) {
      db::Action action = action_of(result);
      action.device = result.device ? result.device : device;
      sink.add(std::move(action), progress);
      if (result.status == Result::Status::Failed)
        sink.add(db::Diagnostic{"benchmark_failed", fmt::format("{} failed: {}", result.name, result.reason)},
                 progress);
    }
  }

 private:
  static Digest digest_of_entry(const Suite& suite) {
    Hasher hasher;
    hasher.field(suite.run.name).field(suite.run.commit).field(suite.unix_time.value_or(0));
    for (const auto& [key, value] : suite.run.tags) hasher.field(value);
    for (const Result& it : suite.results)
      hasher.field(it.name).field(it.identity.unit).field(it.value.value_or(0));
    return hasher.digest();
  }

  std::string_view kept(const std::string& text) { return *texts_.insert(text).first; }

  db::Action action_of(const Result& result) {
    db::Action action{.workload = db::Workload::Benchmark,
                      .name = result.name,
                      .benchmark = std::make_shared<gpu::Case>(result.identity)};
    if (!result.label.empty()) action.properties["label"] = result.label;
    if (!result.value) {
      action.properties[result.status == Result::Status::Skipped ? "skipped" : "failed"] = result.reason;
      return action;
    }

    std::map<std::string_view, std::pair<std::string_view, std::vector<double>>> counters;
    for (const Counter& it : result.counters) {
      if (!std::isfinite(it.value) || it.name == kRecordedValue || it.name.starts_with("device__")) continue;
      auto& [unit, values] = counters[kept(it.name == "samples" ? "sample_count" : it.name)];
      unit = kept(it.unit);
      values.push_back(it.value);
    }
    for (const auto& [name, counter] : counters) {
      const auto& [unit, values] = counter;
      action.metrics.push_back(
          {.name = name, .value = median(values), .unit = unit, .better = better_of(name, unit)});
    }

    if (result.identity.is_timed()) {
      action.duration_ns = result.value;
    } else {
      action.metrics.push_back({.name = kRecordedValue, .value = *result.value, .unit = ""});
    }
    db::ValuePacker samples;
    for (const double sample : result.samples) samples.add(sample);
    if (!result.samples.empty())
      action.metrics.push_back({.name = "samples",
                                .value = std::uint64_t{result.samples.size()},
                                .instances = samples.finish(),
                                .unit = ""});
    return action;
  }

  std::string device_;
  db::ReportInfo file_;
  std::vector<Suite> suites_;
  std::size_t next_ = 0;
  std::set<std::string> texts_;  ///< Records point into these.
};

}  // namespace

Format input_format() {
  return {.name = "benchmark",
          .traits = {.profiler = "a benchmark suite", .is_suite = true, .is_benchmark = true},
          .is_meant = has_results,
          .open = make_reader<BenchmarkReader>};
}

}  // namespace profdb::ingest::benchmark
