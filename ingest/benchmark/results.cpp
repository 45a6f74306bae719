#include "ingest/benchmark/results.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

#include "base/text.h"
#include "base/time.h"
#include "profdb/error.h"

namespace profdb::ingest::benchmark {

gpu::Case case_named(std::string_view name) {
  static const RE2 kNumber(R"(-?\d+(?:\.\d+)?)");
  static const RE2 kNamed(R"((\w+)[:=]([^:].*))", RE2::Latin1);
  // Google Benchmark also puts into a name how the case is timed.
  static const RE2 kSetting(
      "(?:manual|real|process)_time|(?:min_time|min_warmup_time|iterations|repeats):.*");
  gpu::Case it{.better = Better::Lower};
  std::size_t unnamed = 0;
  for (const std::string_view view : split(name, '/')) {
    const std::string piece(view);
    Parameter parameter;
    if (it.benchmark.empty()) {
      it.benchmark = piece;
    } else if (RE2::FullMatch(piece, kNumber)) {
      it.parameters.push_back({fmt::format("arg{}", unnamed++), piece});
    } else if (RE2::FullMatch(piece, kSetting)) {
      continue;
    } else if (RE2::FullMatch(piece, kNamed, &parameter.name, &parameter.value)) {
      it.parameters.push_back(std::move(parameter));
    } else {
      it.benchmark += '/' + piece;
    }
  }
  if (it.benchmark.empty()) it.benchmark = name;
  return it;
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  static const RE2 kTime(
      "(?i)(?:(p|pico)|(n|nano)|(u|µ|μ|micro)|(m|milli))?(?:s|secs?|seconds?)(?:\\s*/.*| per .*)?");
  static const RE2 kMinutes("(?i)min(?:ute)?s?");
  const std::string text(trim(unit));
  if (RE2::FullMatch(text, kMinutes)) return 60e9;
  std::string pico, nano, micro, milli;
  // "MS/s" counts samples.
  if (!RE2::FullMatch(text, kTime, &pico, &nano, &micro, &milli) || to_lower(text).ends_with("/s"))
    return std::nullopt;
  return !pico.empty() ? 1e-3 : !nano.empty() ? 1 : !micro.empty() ? 1e3 : !milli.empty() ? 1e6 : 1e9;
}

std::optional<Better> better_of(std::string_view name, std::string_view unit) {
  static const RE2 kRate(
      R"((?i).*(?:/ ?|per[ _])(?:[mun]?s|sec|second|min|minute|h|hour|cycle|clk|clock)(?:/.*)?|[kmgtp]i?(?:fl)?ops|flops|.*[bfqrt]ps|iops|[kmg]?hz|speedup)");
  static const RE2 kCost(
      R"((?i)(?:(?:[kmgt]i?|kilo|mega|giga)?(?:b|bytes?)|cycles?|instructions?|alloc(?:ation)?s?|m?j|joules?))"
      R"((?:/(?:op|iter|iteration|call|item|element|byte|token))?)");
  static const RE2 kGoodName(R"((?i)throughput|bandwidth|speedup|utili[sz]ation|per_sec|flops|hit_rate)",
                             RE2::Latin1);
  static const RE2 kBadName(R"((?i)latency|memory|error|fail|spill|loss|miss|alloc|\bload\b)", RE2::Latin1);
  if (nanoseconds_in(unit)) return Better::Lower;
  if (RE2::FullMatch(std::string(unit), kRate)) return Better::Higher;
  if (RE2::FullMatch(std::string(unit), kCost)) return Better::Lower;
  const bool is_good = RE2::PartialMatch(std::string(name), kGoodName);
  if (is_good == RE2::PartialMatch(std::string(name), kBadName)) return std::nullopt;
  return is_good ? Better::Higher : Better::Lower;
}

bool take_fact(std::string_view key, std::string_view value, Suite& suite) {
  static const RE2 kGpu("(?i)(?:gpu|(?:cuda[_ ])?device)(?:[_ ](?:name|model))?");
  static const RE2 kCommit("(?i)(?:git[_ ])?(?:commit|sha)(?:[_ ](?:id|hash|sha))?|git[_ ]hash");
  static const RE2 kBranch("(?i)(?:git[_ ])?branch");
  static const RE2 kNoModel(R"((?i)(?:cuda|gpu)?:?\d*)");  // "cuda:0"
  const std::string name(key);
  std::string* fact = RE2::FullMatch(name, kGpu)      ? &suite.gpu
                      : RE2::FullMatch(name, kCommit) ? &suite.run.commit
                      : RE2::FullMatch(name, kBranch) ? &suite.run.branch
                                                      : nullptr;
  if (fact == nullptr || (fact == &suite.gpu && RE2::FullMatch(std::string(value), kNoModel))) return false;
  if (fact->empty()) *fact = trim(value);
  return true;
}

std::optional<std::int64_t> time_in(std::string_view text) {
  try {
    return parse_time(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

Result& PlainResults::add(const std::string& name, std::optional<double> value, std::string_view unit,
                          const std::string& gpu) {
  // Go's further results follow the first unit, behind a tab.
  unit = trim(split(trim(unit), '\t').front());
  if (unit.empty() && !value) unit = gpu::Case::kUnknownUnit;
  const std::optional<double> ns = nanoseconds_in(unit);
  const auto [entry, is_new] =
      positions_.try_emplace({name, std::string(ns ? "ns" : unit), gpu}, suite_.results.size());
  if (is_new) {
    gpu::Case identity = case_named(name);
    identity.unit = entry->first[1];
    identity.better = better_of(name, identity.unit);
    suite_.results.push_back({name, std::move(identity)});
    if (!gpu.empty()) suite_.results.back().device = std::make_shared<db::Device>(db::Device{.name = gpu});
  }
  Result& result = suite_.results[entry->second];
  if (value && std::isfinite(*value)) {
    result.samples.push_back(*value * ns.value_or(1));
  } else {
    result.status = Result::Status::Failed;
  }
  return result;
}

}  // namespace profdb::ingest::benchmark
