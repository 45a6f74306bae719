// pytest-benchmark's --benchmark-json and --benchmark-save. Times are in seconds. It does not say whether a
// test passed.
//
//   {"machine_info": {"node": "a", "cpu": {"brand_raw": "..."}}, "commit_info": {"id": "3f2a", "branch":
//   "main"},
//    "benchmarks": [{"fullname": "test_a.py::test_gemm[64]", "params": {"n": 64}, "stats": {"median":
//    0.001}}]

#include "base/ranges.h"
#include "base/text.h"
#include "ingest/benchmark/tools.h"

namespace profdb::ingest::benchmark {
namespace {

Result result_of_test(const Node& test) {
  Result result{test[test["fullname"].exists() ? "fullname" : "name"].text()};
  result.identity.benchmark = result.name.substr(0, result.name.find('['));
  for (const Node& value : test["params"].members()) {
    // An object is written with its address, which differs from run to run.
    const std::string text = value.is_array() ? join(each_of(value.items(), &Node::text), ",") : value.text();
    if (!text.empty() && !text.starts_with("UNSERIALIZABLE"))
      result.identity.parameters.push_back({value.key(), text});
  }

  const Node& stats = test["stats"];
  if (const auto seconds = stats["median"].number()) result.value = 1e9 * *seconds;
  for (const Node& sample : stats["data"].items()) {
    if (const auto seconds = sample.number()) result.samples.push_back(1e9 * *seconds);
  }
  const auto count = [&](const char* name, double factor, const char* unit) {
    if (const auto value = stats[name].number()) result.counters.push_back({name, factor * *value, unit});
  };
  for (const char* time : {"min", "max", "mean", "stddev", "q1", "q3"}) count(time, 1e9, "ns");
  for (const char* amount : {"rounds", "iterations"}) count(amount, 1, "");
  count("ops", 1, "call/s");
  for (const Node& it : test["extra_info"].members()) {
    if (const auto value = it.number()) result.counters.push_back({it.key(), *value});
  }
  return result;
}

}  // namespace

Suite read_pytest(const Node& root) {
  const Node& machine = root["machine_info"];
  Suite suite{.tool = std::string(trim("pytest-benchmark " + root["version"].text())),
              .host = machine["node"].text(),
              .cpu = machine["cpu"][machine["cpu"]["brand_raw"].exists() ? "brand_raw" : "brand"].text(),
              .unix_time = time_in(root["datetime"].text())};
  if (suite.cpu == "unknown") suite.cpu.clear();
  for (const Node& value : machine.members())
    take_fact(value.key(), value["name"].exists() ? value["name"].text() : value.text(), suite);

  // Outside a repository, these are "unversioned" and "(unknown)"; the second can be "(detached head)".
  const Node& commit = root["commit_info"];
  const std::string& id = commit["id"].text();
  const std::string& branch = commit["branch"].text();
  if (id != "unversioned" && id != "unknown") suite.run.commit = id;
  if (!branch.starts_with('(') && branch != "HEAD") suite.run.branch = branch;
  if (commit["dirty"].is_true()) suite.run.tags["uncommitted_changes"] = "true";

  for (const Node& test : root["benchmarks"].items()) {
    Result& result = suite.results.emplace_back(result_of_test(test));
    Suite own;
    for (const Node& it : test["extra_info"].members()) take_fact(it.key(), it.text(), own);
    if (!own.gpu.empty()) result.device = std::make_shared<db::Device>(db::Device{.name = own.gpu});
  }
  return suite;
}

}  // namespace profdb::ingest::benchmark
