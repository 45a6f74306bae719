// NVBench's --json and --jsonbin. The commit under "meta" is that of NVBench itself, so it is not taken.
//
//   {"devices": [{"id": 0, "name": "Quadro GV100", "sm_version": 700}],
//    "benchmarks": [{"name": "copy", "states": [{
//      "device": 0, "axis_values": [{"name": "Elements", "type": "int64", "value": "1024"}],
//      "summaries": [{"tag": "nv/cold/time/gpu/mean", "hint": "duration", "data": [{"name": "value", "value":
//      "0.001"}]}]

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "ingest/benchmark/tools.h"

namespace profdb::ingest::benchmark {
namespace {

/// The first that a state has is its duration. The last is that of files from before 2022.
constexpr std::string_view kMainSummaries[] = {"nv/cold/time/gpu/mean", "nv/cpu_only/time/cpu/mean",
                                               "nv/batch/time/gpu/mean", "Average GPU Time (Cold)"};

/// A list of things that have their name under `key`. Before 2022, it was an object with the names as keys.
std::vector<std::pair<std::string, const Node&>> named(const Node& list, std::string_view key) {
  std::vector<std::pair<std::string, const Node&>> things;
  for (const Node& member : list.members()) things.emplace_back(member.key(), member);
  for (const Node& item : list.items()) things.emplace_back(item[key].text(), item);
  return things;
}

const Node& datum(const Node& summary, std::string_view name) {
  for (const Node& it : summary["data"].items()) {
    if (it["name"].text() == name) return it["value"];
  }
  return summary[name]["value"];
}

Counter counter_of(std::string tag, const Node& summary, double value) {
  const std::string hint = summary["hint"].text() + summary["hint"]["value"].text();
  if (hint == "duration") return {std::move(tag), value * 1e9, "ns"};
  if (hint == "percentage") return {std::move(tag), value * 100, "%"};
  return {std::move(tag), value,
          hint == "item_rate"   ? "item/s"
          : hint == "byte_rate" ? "byte/s"
          : hint == "bytes"     ? "byte"
                                : ""};
}

/// --jsonbin writes seconds, as floats, to FILE-bin/N.bin. No other place that the file names is read.
std::vector<double> samples_of(const Node& summary, const std::filesystem::path& file) {
  const std::filesystem::path named_file = datum(summary, "filename").text();
  const std::filesystem::path path = std::filesystem::path(file).concat("-bin") / named_file.filename();
  std::error_code error;
  if (file.empty() || static_cast<double>(file_size(path, error)) !=
                          sizeof(float) * datum(summary, "size").number().value_or(0))
    return {};
  const std::string bytes = read_file(path);
  std::vector<double> samples;
  for (std::size_t at = 0; at + sizeof(float) <= bytes.size(); at += sizeof(float)) {
    float seconds = 0;
    std::memcpy(&seconds, &bytes[at], sizeof seconds);
    samples.push_back(1e9 * seconds);
  }
  return samples;
}

Result result_of_state(const std::string& benchmark, const Node& state, const std::filesystem::path& file) {
  Result result{benchmark};
  result.identity.benchmark = benchmark;
  for (const auto& [axis, it] : named(state["axis_values"], "name")) {
    // A step of 0.0001 leads to "0.00030000000000000003".
    const std::optional<double> real = it["type"].text() == "float64" ? it["value"].number() : std::nullopt;
    const std::string value = real ? fmt::format("{:.12g}", *real) : it["value"].text();
    result.identity.parameters.push_back({axis, value});
    result.name += fmt::format("/{}={}", axis, value);
  }
  for (const auto& [tag, summary] : named(state["summaries"], "tag")) {
    if (const auto value = datum(summary, "value").number())
      result.counters.push_back(counter_of(tag, summary, *value));
    if (tag.ends_with("sample_times")) result.samples = samples_of(summary, file);
  }
  for (const std::string_view tag : kMainSummaries) {
    const auto main = std::ranges::find(result.counters, tag, &Counter::name);
    if (!result.value && main != result.counters.end()) result.value = main->value;
  }
  if (state["is_skipped"].is_true()) {
    result.reason = state["skip_reason"].text();
    // NVBench skips a state that throws.
    result.status =
        result.reason.starts_with("Unexpected error") ? Result::Status::Failed : Result::Status::Skipped;
  }
  return result;
}

std::shared_ptr<const db::Device> device_of(const Node& it) {
  const auto count = [&](std::string_view key) -> std::optional<std::int64_t> {
    const std::optional<double> number = it[key].number();
    return number >= 0 && number < 1e6 ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
  };
  db::Device device{.vendor = db::kNvidia, .name = it["name"].text(), .sm_count = count("number_of_sms")};
  if (const auto version = count("sm_version")) {
    device.major = *version / 100;
    device.minor = *version % 100 / 10;
  }
  return std::make_shared<db::Device>(std::move(device));
}

}  // namespace

Suite read_nvbench(const Node& root, const std::filesystem::path& file) {
  Suite suite{.tool = std::string(trim("NVBench " + root["meta"]["version"]["nvbench"]["string"].text()))};
  for (const Node& word : root["meta"]["argv"].items()) {
    if (suite.command_line.empty()) suite.program = word.text();
    suite.command_line += (suite.command_line.empty() ? "" : " ") + word.text();
  }
  std::map<std::string, std::shared_ptr<const db::Device>> devices;
  for (const Node& device : root["devices"].items()) devices[device["id"].text()] = device_of(device);
  for (const Node& benchmark : root["benchmarks"].items()) {
    for (const auto& [name, state] : named(benchmark["states"], "name")) {
      suite.results.push_back(result_of_state(benchmark["name"].text(), state, file));
      suite.results.back().device = devices[state["device"].text()];
    }
  }
  return suite;
}

}  // namespace profdb::ingest::benchmark
