// Google Benchmark's JSON. Repetitions and their aggregates stand side by side, and every number that is not
// one of its own fields is a counter.
//
//   {"context": {"date": "2025-03-04T22:20:08+01:00", "host_name": "a", "num_cpus": 8},
//    "benchmarks": [{"name": "gemm/8", "run_type": "iteration", "real_time": 1.2, "time_unit": "us"},
//                   {"name": "gemm/8_median", "run_name": "gemm/8", "run_type": "aggregate", ...

#include <fmt/format.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "base/units.h"
#include "ingest/benchmark/tools.h"

namespace profdb::ingest::benchmark {
namespace {

constexpr std::string_view kOwnFields[] = {
    "name",        "run_name",         "family_index", "per_family_instance_index",
    "repetitions", "repetition_index", "threads",      "label",
    "real_time",   "error_message",    "skip_message"};

/// The rows of one case.
struct Rows {
  std::string name;
  std::map<std::string, std::vector<const Node*>> by_aggregate;  ///< Repetitions have none.
};

void add_row(const Node& row, Result& result) {
  if (row["error_occurred"].is_true() || row["skipped"].is_true()) {
    result.status = row["skipped"].is_true() ? Result::Status::Skipped : Result::Status::Failed;
    result.reason = row["error_message"].text() + row["skip_message"].text();
    return;
  }
  result.label = row["label"].text();
  const std::string unit = row["time_unit"].exists() ? row["time_unit"].text() : "ns";
  const std::optional<double> ns = nanoseconds_in(unit);
  if (!ns)
    fail(ErrorKind::BadInput, "'{}' has the time_unit '{}', which is no unit of time", result.name, unit);
  if (const auto time = row["real_time"].number()) result.samples.push_back(*time * *ns);
  for (const Node& it : row.members()) {
    const std::string& key = it.key();
    const std::optional<double> value = it.number();
    if (!value || std::ranges::count(kOwnFields, key) > 0) continue;
    if (key != "cpu_time") {
      result.counters.push_back({key, *value,
                                 key == "bytes_per_second"   ? "byte/s"
                                 : key == "items_per_second" ? "item/s"
                                                             : ""});
    } else if (!contains(result.name, "/manual_time")) {
      result.counters.push_back({key, *value * *ns, "ns"});
    }
  }
}

/// The clock rate is left out, since it is that of the moment.
std::string cpu_in(const Node& context) {
  if (!context["num_cpus"].exists()) return "";
  double cache = 0;
  for (const Node& it : context["caches"].items()) cache = std::max(cache, it["size"].number().value_or(0));
  return context["num_cpus"].text() + " CPUs" +
         (cache > 0 ? fmt::format(" with {} of cache", readable(cache, "byte")) : "");
}

}  // namespace

std::string_view aggregate_in(std::string_view name) {
  for (const std::string_view suffix : {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"}) {
    if (name.ends_with(suffix)) return suffix.substr(1);
  }
  return "";
}

Suite read_google(const Node& root) {
  const Node& context = root["context"];
  Suite suite{.tool = std::string(trim("Google Benchmark " + context["library_version"].text())),
              .host = context["host_name"].text(),
              .command_line = context["executable"].text(),
              .program = context["executable"].text(),
              .cpu = cpu_in(context),
              .unix_time = time_in(context["date"].text())};
  for (const Node& it : context.members()) take_fact(it.key(), it.text(), suite);

  std::vector<Rows> cases;
  std::map<std::string, std::size_t> positions;
  for (const Node& row : root["benchmarks"].items()) {
    std::string name = row["name"].text();
    std::string aggregate = row["aggregate_name"].text();
    // Old versions have only the names.
    if (aggregate.empty() && row["run_type"].text() != "iteration") aggregate = aggregate_in(name);
    if (aggregate == "BigO" || aggregate == "RMS") continue;
    if (!aggregate.empty() && name.ends_with('_' + aggregate))
      name.resize(name.size() - aggregate.size() - 1);
    const std::string key =
        fmt::format("{} {} {}", row["family_index"].text(), row["per_family_instance_index"].text(), name);
    const auto [entry, is_new] = positions.try_emplace(key, cases.size());
    if (is_new) cases.push_back({name});
    cases[entry->second].by_aggregate[aggregate].push_back(&row);
  }

  std::map<std::string, std::size_t> namesakes;
  for (Rows& rows : cases) {
    Result& result = suite.results.emplace_back(Result{rows.name, case_named(rows.name)});
    // One name can be registered several times.
    if (const std::size_t count = ++namesakes[rows.name]; count > 1)
      result.name += fmt::format(" #{}", count);
    const char* best = rows.by_aggregate.contains("")         ? ""
                       : rows.by_aggregate.contains("median") ? "median"
                                                              : "mean";
    for (const Node* row : rows.by_aggregate[best]) add_row(*row, result);
    if (!rows.by_aggregate.contains("") && !result.samples.empty())
      result.value = std::exchange(result.samples, {}).front();
  }
  return suite;
}

}  // namespace profdb::ingest::benchmark
