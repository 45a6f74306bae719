// The two files of github-action-benchmark. Its custom JSON is
//
//   [{"name": "gemm", "value": 1.2, "unit": "ms", "range": "± 0.1", "extra": "allocs=46"}]
//
// and its data.js has such a list for each commit of each suite. Authors and messages are not read.
//
//   window.BENCHMARK_DATA = {"entries": {"SUITE": [{"commit": {"id": "3f2a"}, "date": 1745011954295,
//                                                   "tool": "julia", "benches": [...]}]}}

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/benchmark/tools.h"

namespace profdb::ingest::benchmark {
namespace {

/// The numbers in "memory=1360\ncpu: 1.2 ms".
void add_extras(const std::string& extra, Result& result) {
  static const RE2 kLine(R"(\s*(\w[\w ]*?)\s*[:=]\s*([-+.\deE]+)\s*([\w/%]*)\s*)");
  for (const std::string_view line : split(extra, '\n')) {
    Counter counter;
    if (!RE2::FullMatch(std::string(line), kLine, &counter.name, &counter.value, &counter.unit)) continue;
    if (const auto ns = nanoseconds_in(counter.unit)) counter = {counter.name, counter.value * *ns, "ns"};
    result.counters.push_back(std::move(counter));
  }
}

/// The action copies all of Google Benchmark's rows. The median stands in for repetitions that are not there.
std::optional<std::string> case_of_google_row(const std::string& name, const std::set<std::string>& names) {
  const std::string_view aggregate = aggregate_in(name);
  if (aggregate.empty()) return name;
  const std::string repeated = name.substr(0, name.size() - aggregate.size() - 1);
  if (aggregate != "BigO" && aggregate != "RMS" && !names.contains(repeated + "_stddev")) return name;
  return aggregate == "median" && !names.contains(repeated) ? std::optional(repeated) : std::nullopt;
}

Suite read_list(const Node& list, const std::string& tool) {
  PlainResults results({.tool = "github-action-benchmark"});
  std::set<std::string> names;
  for (const Node& row : list.items()) names.insert(row["name"].text());
  for (const Node& row : list.items()) {
    std::optional<std::string> name(trim(row["name"].text()));
    if (name->empty()) fail(ErrorKind::BadInput, "one of its results has no \"name\"");
    const Node& value = row["value"];
    // A history cannot be mended, so there a bad value only fails its case.
    if (tool.empty() && value.exists() && !value.number())
      fail(ErrorKind::BadInput, "the \"value\" of '{}' is not a number: '{}'", *name, value.text());
    if (tool == "googlecpp") name = case_of_google_row(*name, names);
    if (!name) continue;

    Result& result = results.add(*name, value.number(), row["unit"].text());
    add_extras(row["extra"].text(), result);
    const bool is_bigger = tool == "customBiggerIsBetter" || tool == "benchmarkjs" || tool == "pytest";
    if (!tool.empty() && !result.identity.is_timed() &&
        (tool.starts_with("custom") || !better_of("", result.identity.unit)))
      result.identity.better = is_bigger ? Better::Higher : Better::Lower;
  }
  return std::move(results.suite());
}

}  // namespace

Suite read_custom(const Node& root) { return read_list(root, ""); }

std::vector<Suite> read_history(const Node& root) {
  constexpr double kLatestMs = 1e14;
  std::vector<Suite> suites;
  std::map<std::string, std::string> suite_of_case;
  std::set<std::string> repeating;
  for (const Node& entries : root["entries"].members()) {
    const std::string& name = entries.key();
    for (const Node& entry : entries.items()) {
      Suite suite = read_list(entry["benches"], entry["tool"].text());
      if (suite.results.empty()) continue;
      suite.is_entry = true;
      suite.run = {.commit = entry["commit"]["id"].text(), .tags = {{"suite", name}}};
      const std::optional<double> ms = entry["date"].number();
      suite.unix_time = ms > 0 && ms < kLatestMs ? std::optional(static_cast<std::int64_t>(*ms / 1000))
                                                 : time_in(entry["commit"]["timestamp"].text());
      for (const Result& result : suite.results) {
        if (suite_of_case.try_emplace(result.name, name).first->second != name) repeating.insert(name);
      }
      suites.push_back(std::move(suite));
    }
  }
  // Teams keep one suite for each of their machines. The first stays as it was stored before the others came.
  for (Suite& suite : suites) {
    if (repeating.contains(suite.run.tags["suite"])) suite.variant = suite.run.tags["suite"];
  }
  std::ranges::stable_sort(suites, {}, &Suite::unix_time);
  return suites;
}

}  // namespace profdb::ingest::benchmark
