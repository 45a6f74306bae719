#pragma once

// What a user can decide about comparisons and histories. docs/comparing.md describes each as a key of
// profdb.toml.

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/noise/policy.h"
#include "db/kernels/metric.h"
#include "db/kernels/selection.h"
#include "profdb/verdict.h"

namespace profdb::analysis {

using namespace kernels;  // NOLINT(*-using-namespace): the analysis is written in these terms

inline constexpr std::string_view kDefaultConfig = "profdb.toml";

/// The smallest changes that count. An empty one is left to a more general setting, or to the default.
struct Floors {
  std::optional<double> relative;  ///< A fraction.
  std::optional<double> absolute;  ///< In the metric's base unit.
};

/// A metric that must not get worse.
struct Gate {
  std::string metric{kDuration};
  std::optional<Better> better;  ///< Empty: as the metric's name suggests.
  Floors floors;
};

// A "pattern" below is a function name or a signature, in which `*` stands for any text.

struct KernelFloors {
  std::string pattern;
  std::string metric{kDuration};
  Floors floors;
  std::optional<Better> better;  ///< For a benchmark's result that is no time.
};

/// A regression that someone has decided to live with. It holds where all of its conditions do, and one
/// without a commit or run only until a build that it excused is in the baseline.
struct Acceptance {
  std::string pattern;
  std::string metric;  ///< Empty for any.
  std::string commit;  ///< Of the candidate.
  std::string run;     ///< Of the candidate.
  std::optional<double> up_to;
  std::string reason;
};

struct Settings : Selection {
  // What fails the gate.
  std::vector<Gate> gates{Gate{}};  ///< At least one.
  std::optional<double> threshold;  ///< The relative floor of gates that have none of their own.
  std::vector<KernelFloors> kernel_floors;
  double false_alarm_rate = kPolicy.false_alarm_rate;  ///< Of a whole comparison.
  std::vector<std::string> muted;                      ///< Patterns.
  std::vector<Acceptance> accepted;
  std::set<Verdict> fail_on{Verdict::Regressed};
  bool pins_code = false;  ///< Any change of compiled code fails.
  std::set<ObstacleKind> allowed;

  // What a gate adds.
  std::size_t max_runs = 0;  ///< Of the candidate; 0 where it cannot be measured again.
  bool uses_history = true;
  std::vector<std::string> spent;  ///< The ids of acceptances that the baseline's commit already has.
};

/// Reads a profdb.toml. Throws, with the line, for an unknown key or a value of the wrong kind.
Settings read_settings(const std::filesystem::path& path);

/// "5%" as 0.05; empty for other text. The sign is required, as a bare 0.5 could mean either.
std::optional<double> parse_percent(std::string_view text);

/// Takes "sass", or the name of a verdict that can fail a gate. Returns false for other text.
bool add_failure(std::string_view name, Settings& settings);

/// As Metric::for_subject(), with the direction that the settings give a benchmark's result.
Metric metric_for(const Settings& settings, const Metric& metric, const Identity& subject);

/// "kernel", "operator", "module" or "class"; empty for other text.
std::optional<GroupBy> parse_group_by(std::string_view name);

/// By its name in verdict.h; empty for other text.
std::optional<ObstacleKind> parse_obstacle(std::string_view name);

}  // namespace profdb::analysis
