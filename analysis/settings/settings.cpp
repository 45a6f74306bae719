#include "analysis/settings/settings.h"

// With kMostDots, this bounds the depth of a document, which toml++ walks by recursion.
#define TOML_MAX_NESTED_VALUES 8
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/fail.h"
#include "base/text.h"
#include "db/kernels/metric.h"

namespace profdb::analysis {
namespace {

/// "2.5 us" as 2.5 and "us". Empty unless the text starts with a number of at least zero.
std::optional<std::pair<double, std::string_view>> split_quantity(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  return std::pair(number, trim(text.substr(end - text.data())));
}

std::optional<double> parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto quantity = split_quantity(text);
  for (const auto& [unit, nanoseconds] : kUnits) {
    if (quantity && quantity->second == unit) return quantity->first * nanoseconds;
  }
  return std::nullopt;
}

template <class Enum>
std::optional<Enum> parse_name(std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

[[noreturn]] void refuse(const toml::source_region& where, std::string_view problem) {
  fail(ErrorKind::BadInput, "{}:{}: {}", *where.path, where.begin.line, problem);
}

/// A TOML table, whose values are checked as they are asked for.
class Section {
 public:
  Section(const toml::table& table, const std::vector<std::string>& keys) : table_(table) {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(keys, key.str()) != keys.end()) continue;
      const std::vector<std::string> similar = closest(key.str(), keys, 1);
      refuse(key.source(), fmt::format("unknown key '{}'; {}", key.str(),
                                       similar.empty() ? "the keys here are " + join(keys, ", ")
                                                       : fmt::format("did you mean {}?", similar.front())));
    }
  }

  /// Empty without the key. `convert` returns an empty optional for a value that is not what is `expected`.
  template <class Convert>
  auto get(std::string_view key, std::string_view expected, const Convert& convert) const {
    const toml::node* node = table_.get(key);
    auto value = node != nullptr ? convert(*node) : std::nullopt;
    if (node != nullptr && !value) refuse(node->source(), fmt::format("{} must be {}", key, expected));
    return value;
  }

  template <class Parse>
  auto parsed(std::string_view key, std::string_view expected, const Parse& parse) const {
    return get(key, expected,
               [&](const toml::node& node) { return parse(node.value_or(std::string_view())); });
  }

  std::optional<bool> flag(std::string_view key) const {
    return get(key, "true or false", [](const toml::node& node) { return node.value_exact<bool>(); });
  }

  std::optional<std::string> text(std::string_view key) const {
    return parsed(key, "text in quotes", as_text);
  }

  std::string required_text(std::string_view key) const {
    if (!table_.contains(key)) refuse_here(fmt::format("the key '{}' is missing", key));
    return *text(key);
  }

  std::optional<double> fraction(std::string_view key) const {
    return parsed(key, R"(a percentage in quotes, such as "2.5%")", parse_percent);
  }

  template <class Parse>
  auto list(std::string_view key, std::string_view expected, const Parse& parse) const {
    std::vector<typename decltype(parse(""))::value_type> values;
    for (const toml::node& node : elements(key, fmt::format("a list in brackets, of {}", expected))) {
      const auto value = parse(node.value_or(std::string_view()));
      if (!value) refuse(node.source(), fmt::format("{} takes {}", key, expected));
      values.push_back(*value);
    }
    return values;
  }

  std::vector<Section> sections(std::string_view key, const std::vector<std::string>& keys) const {
    const std::string expected = fmt::format("tables, each headed [[{}]]", key);
    std::vector<Section> found;
    for (const toml::node& node : elements(key, expected)) {
      if (!node.is_table()) refuse(node.source(), fmt::format("{} must be {}", key, expected));
      found.emplace_back(*node.as_table(), keys);
    }
    return found;
  }

  [[noreturn]] void refuse_here(std::string_view problem) const { refuse(table_.source(), problem); }

  static std::optional<std::string> as_text(std::string_view text) {
    return trim(text).empty() ? std::nullopt : std::optional<std::string>(trim(text));
  }

 private:
  const toml::array& elements(std::string_view key, std::string_view expected) const {
    static const toml::array kNoElements;
    const auto as_array = [](const toml::node& node) {
      return node.is_array() ? std::optional(node.as_array()) : std::nullopt;
    };
    return *get(key, expected, as_array).value_or(&kNoElements);
  }

  const toml::table& table_;
};

std::string metric_of(const Section& section) {
  return section.text("metric").value_or(std::string(kDuration));
}

Floors floors_of(const Section& section) {
  const auto as_number = [](const toml::node& node) {
    return node.value<double>() >= 0 ? node.value<double>() : std::nullopt;
  };
  return {
      section.fraction("threshold"),
      usual_name(metric_of(section)) == kDuration
          ? section.parsed("min_difference", R"(a time in quotes, such as "5us")", parse_duration)
          : section.get("min_difference",
                        fmt::format("a number without quotes, in the base unit of '{}'", metric_of(section)),
                        as_number)};
}

void read_gates(const Section& top, Settings& settings) {
  constexpr std::string_view kDirections[] = {"lower", "higher"};
  const auto parse_better = [&](std::string_view name) { return parse_name<Better>(name, kDirections); };
  std::vector<Gate> gates;
  for (const Section& gate : top.sections("gate", {"metric", "better", "threshold", "min_difference"})) {
    gates.push_back({gate.required_text("metric"),
                     gate.parsed("better", R"("lower" or "higher")", parse_better), floors_of(gate)});
  }
  if (!gates.empty()) settings.gates = std::move(gates);

  for (const Section& kernel :
       top.sections("kernel", {"name", "metric", "threshold", "min_difference", "better"})) {
    settings.kernel_floors.push_back({kernel.required_text("name"), metric_of(kernel), floors_of(kernel),
                                      kernel.parsed("better", R"("lower" or "higher")", parse_better)});
  }
}

Acceptance acceptance_of(const Section& section) {
  Acceptance acceptance{.pattern = section.required_text("kernel"),
                        .metric = section.text("metric").value_or(""),
                        .commit = section.text("commit").value_or(""),
                        .run = section.text("run").value_or(""),
                        .up_to = section.fraction("up_to"),
                        .reason = section.text("reason").value_or("")};
  if (acceptance.commit.empty() && acceptance.run.empty() && !acceptance.up_to) {
    section.refuse_here("an accepted change needs a commit, a run or up_to; to accept all, mute the kernel");
  }
  return acceptance;
}

Settings settings_of(const toml::table& table) {
  const Section top(
      table, {"threshold", "false_alarm_rate", "group_by_nvtx", "nsys_events", "by", "communication", "mute",
              "fail_on", "allow", "gate", "kernel", "alias", "accept"});
  const auto parse_rate = [](std::string_view text) {
    const std::optional<double> rate = parse_percent(text);
    return rate >= 1e-9 && rate < 0.5 ? rate : std::nullopt;
  };
  Settings settings;
  settings.threshold = top.fraction("threshold");
  settings.false_alarm_rate = top.parsed("false_alarm_rate", R"(above "0%" and below "50%")", parse_rate)
                                  .value_or(settings.false_alarm_rate);
  settings.group_by_nvtx = top.flag("group_by_nvtx").value_or(false);
  settings.nsys_events = top.flag("nsys_events").value_or(false);
  settings.by =
      top.parsed("by", R"("kernel", "operator", "module" or "class")", parse_group_by).value_or(settings.by);
  settings.communication = top.list("communication", "kernel names in quotes", Section::as_text);
  settings.muted = top.list("mute", "kernel names in quotes", Section::as_text);
  top.list("fail_on", R"("inconclusive", "added", "removed" or "sass")", [&](std::string_view name) {
    return add_failure(name, settings) ? std::optional(true) : std::nullopt;
  });
  const std::string obstacles = fmt::format("any of {}", fmt::join(kObstacleNames, ", "));
  for (const ObstacleKind kind : top.list("allow", obstacles, parse_obstacle)) settings.allowed.insert(kind);

  read_gates(top, settings);
  for (const Section& alias : top.sections("alias", {"old", "new"})) {
    settings.aliases.push_back({alias.required_text("old"), alias.required_text("new")});
  }
  for (const Section& accept :
       top.sections("accept", {"kernel", "metric", "commit", "run", "up_to", "reason"})) {
    settings.accepted.push_back(acceptance_of(accept));
  }
  return settings;
}

std::string read_within_limits(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  constexpr std::ptrdiff_t kMostDots = 1000;  // Each dot of a key is a level, and a key has one line.
  if (std::error_code error; file_size(path, error) > kMostBytes && !error)
    fail(ErrorKind::BadInput, "{}: is larger than the limit of {} MiB", path.string(), kMostBytes >> 20);
  std::string text = read_file(path);
  for (std::size_t number = 1; const std::string_view line : split(text, '\n')) {
    if (std::ranges::count(line, '.') > kMostDots)
      fail(ErrorKind::BadInput, "{}:{}: the line has more dots than the limit of {}", path.string(), number,
           kMostDots);
    ++number;
  }
  return text;
}

}  // namespace

std::optional<double> parse_percent(std::string_view text) {
  const auto quantity = split_quantity(text);
  return quantity && quantity->second == "%" ? std::optional(quantity->first / 100) : std::nullopt;
}

bool add_failure(std::string_view name, Settings& settings) {
  if (name == "sass") return settings.pins_code = true;
  const std::optional<Verdict> verdict = parse_name<Verdict>(name, kVerdictNames);
  if (!verdict || verdict == Verdict::Improved || verdict == Verdict::Unchanged ||
      verdict == Verdict::CannotCompare)
    return false;
  settings.fail_on.insert(*verdict);
  return true;
}

Metric metric_for(const Settings& settings, const Metric& metric, const Identity& subject) {
  Metric own = metric.for_subject(subject);
  if (!subject.name->benchmark || own.name != kRecordedValue) return own;
  std::optional<Better> chosen;
  for (const Gate& gate : settings.gates) {
    if (gate.better && gate.metric == kRecordedValue) chosen = gate.better;
  }
  for (const KernelFloors& it : settings.kernel_floors) {
    if (it.better && subject.name->fits(it.pattern)) chosen = it.better;
  }
  own.better = chosen.value_or(own.better);
  own.has_direction |= chosen.has_value();
  return own;
}

std::optional<GroupBy> parse_group_by(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>({"kernel", "operator", "module", "class"});
  const auto* found = std::ranges::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<GroupBy>(found - kNames.begin()));
}

std::optional<ObstacleKind> parse_obstacle(std::string_view name) {
  return parse_name<ObstacleKind>(name, kObstacleNames);
}

Settings read_settings(const std::filesystem::path& path) {
  try {
    return settings_of(toml::parse(read_within_limits(path), path.string()));
  } catch (const toml::parse_error& error) {
    fail(ErrorKind::BadInput, "{}:{}: not valid TOML, which must be UTF-8: {}", path.string(),
         error.source().begin.line, error.description());
  }
}

}  // namespace profdb::analysis
