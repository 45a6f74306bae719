#include "analysis/launch/code_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "gpu/code_metrics.h"
#include "gpu/occupancy.h"

namespace profdb::analysis {
namespace {

namespace code = gpu::code;

/// The metrics of one compiled kernel.
class CompiledCode {
 public:
  CompiledCode(db::Connection& db, ActionId action) : db_(db) {
    for (db::Rows row =
             db.query("SELECT name, value, kind = 'string' FROM main.metrics WHERE action_id = ?", action);
         row.next();) {
      if (row.get<bool>(2)) {
        texts_.emplace(row.text(0), row.text(1));
      } else {
        numbers_.emplace(row.text(0), row.real(1));
      }
    }
  }

  bool has(std::string_view metric) const { return numbers_.contains(metric) || texts_.contains(metric); }
  double operator[](std::string_view metric) const {
    return numbers_.contains(metric) ? numbers_.find(metric)->second : 0;
  }
  std::string text(std::string_view metric) const {
    return texts_.contains(metric) ? texts_.find(metric)->second : "";
  }

  /// Of the object at `path` in a metric that is JSON.
  std::map<std::string, double> counts(std::string_view metric, const std::string& path = "$") const {
    if (!has(metric)) return {};
    return db_.map<std::string, double>("SELECT key, value FROM json_each(?, ?)", text(metric), path);
  }

 private:
  db::Connection& db_;
  std::map<std::string, double, std::less<>> numbers_;
  std::map<std::string, std::string, std::less<>> texts_;
};

/// Each key whose count differs, with its gain; the largest gain first.
std::vector<std::pair<std::string, double>> gains_of(const std::map<std::string, double>& before,
                                                     std::map<std::string, double> after) {
  for (const auto& [key, count] : before) after[key] -= count;
  std::erase_if(after, [](const auto& it) { return it.second == 0; });
  std::vector<std::pair<std::string, double>> gains(after.begin(), after.end());
  std::ranges::stable_sort(gains, std::greater(), [](const auto& it) { return it.second; });
  return gains;
}

/// ", at gemm.cu:42": the line of `side` that has gained the most of what a metric counts. Empty without one.
std::string place_of(std::string_view metric, const CompiledCode& side, const CompiledCode* other) {
  const std::string path = fmt::format("$.{}", metric);
  const auto gains =
      gains_of(other != nullptr ? other->counts(code::kLines, path) : std::map<std::string, double>(),
               side.counts(code::kLines, path));
  if (gains.empty() || gains.front().second < 0) return "";
  const bool is_only = gains.size() == 1 || gains[1].second < 0;
  return fmt::format(", {}at {}", is_only ? "" : "most ", gains.front().first);
}

class CodeComparer {
 public:
  CodeComparer(db::Connection& db, ActionId baseline, ActionId candidate)
      : before_(db, baseline), after_(db, candidate) {}

  CodeChanges run() {
    check_local_memory();
    check_occupancy();
    check_presence(code::kFp64, "FP64", Better::Lower);
    check_presence(code::kTensor, "tensor", Better::Higher);
    for (const auto& [metric, label] : {std::pair(code::kRegisters, "registers"),
                                        {code::kShared, "static shared memory"},
                                        {code::kConstant, "constant memory"},
                                        {code::kLaunchBound, "launch bound"},
                                        {code::kInstructions, "instructions"}}) {
      if (differs(metric) && !told_.contains(metric))
        add(metric, Verdict::Unchanged,
            fmt::format("{}: {}{}", label, step_of(metric),
                        metric == code::kInstructions ? moved_opcodes() : ""));
    }
    if (both_have(code::kSassHash))
      result_.sass_differs = before_.text(code::kSassHash) != after_.text(code::kSassHash);
    if (result_.sass_differs == true && !differs(code::kInstructions))
      add(code::kInstructions, Verdict::Unchanged,
          "as many instructions, but others or in another order" + moved_opcodes());
    return std::move(result_);
  }

 private:
  bool both_have(std::string_view metric) const { return before_.has(metric) && after_.has(metric); }
  double gain(std::string_view metric) const {
    return both_have(metric) ? after_[metric] - before_[metric] : 0;
  }
  bool differs(std::string_view metric) const { return gain(metric) != 0; }

  std::string step_of(std::string_view metric) const {
    return fmt::format("{} → {}", readable(before_[metric], code::unit_of(metric)),
                       readable(after_[metric], code::unit_of(metric)));
  }

  CodeChange& add(std::string_view metric, Verdict verdict, std::string text) {
    return result_.changes.emplace_back(
        CodeChange{std::string(metric), before_[metric], after_[metric], verdict, std::move(text)});
  }

  /// Only a log of ptxas tells spills from arrays, and both cost the same. A loop has few loads and stores
  /// for a large array, so where they and the stack disagree, the larger factor decides.
  void check_local_memory() {
    const std::string_view traffic = both_have(code::kSpills) ? code::kSpills : code::kLocalTraffic;
    const auto factor = [&](std::string_view it) {
      return std::abs(std::log((after_[it] + 1) / (before_[it] + 1)));
    };
    const bool is_outweighed =
        gain(traffic) * gain(code::kStack) < 0 && factor(code::kStack) > factor(traffic);
    const std::string_view decider = differs(traffic) && !is_outweighed ? traffic
                                     : differs(code::kStack)            ? code::kStack
                                                                        : code::kLocal;
    if (!differs(decider)) return;
    const bool is_worse = gain(decider) > 0;
    std::vector<std::string> amounts;
    if (differs(traffic)) amounts.push_back(fmt::format("loads and stores of {}", step_of(traffic)));
    if (differs(code::kStack)) amounts.push_back(fmt::format("a stack of {}", step_of(code::kStack)));
    if (differs(code::kLocal)) amounts.push_back(fmt::format("variables of {}", step_of(code::kLocal)));
    const std::string_view what = decider == code::kSpills ? "spills" : "spills or arrays in local memory";
    const std::string_view how = before_[decider] == 0  ? "new"
                                 : is_worse             ? "larger"
                                 : after_[decider] == 0 ? "no more"
                                                        : "smaller";
    add(decider, is_worse ? Verdict::Regressed : Verdict::Improved,
        fmt::format("{} {}{}: {}", how, what, is_worse ? place_of(code::kLocalTraffic, after_, &before_) : "",
                    join(amounts, ", and ")));
  }

  /// Both sides get the candidate's block, so that only their registers and shared memory count.
  void check_occupancy() {
    const auto architecture = static_cast<int>(10 * after_["device__attribute_compute_capability_major"] +
                                               after_["device__attribute_compute_capability_minor"]);
    const bool is_bound = after_.has(code::kLaunchBound);
    const auto threads =
        is_bound ? static_cast<std::uint64_t>(after_[code::kLaunchBound]) : gpu::kAssumedBlockSize;
    const auto occupancy = [&](const CompiledCode& registers, const CompiledCode& shared) {
      return gpu::theoretical_occupancy(architecture,
                                        {threads, static_cast<std::uint64_t>(registers[code::kRegisters]),
                                         static_cast<std::uint64_t>(shared[code::kShared])});
    };
    const std::optional<double> from = occupancy(before_, before_);
    const std::optional<double> to = occupancy(after_, after_);
    if (!from || !to || from == to) return;

    // A cause is what moves the limit by itself, from the side that has more warps.
    const CompiledCode& better = to < from ? before_ : after_;
    const CompiledCode& worse = to < from ? after_ : before_;
    std::vector<std::string> causes;
    if (occupancy(worse, better) < std::max(from, to)) {
      causes.push_back("registers " + step_of(*told_.insert(code::kRegisters).first));
    }
    if (occupancy(better, worse) < std::max(from, to)) {
      causes.push_back("static shared memory " + step_of(*told_.insert(code::kShared).first));
    }
    const std::string source = after_.text(code::kSource);
    CodeChange& change =
        add(code::kOccupancy, to < from ? Verdict::Regressed : Verdict::Improved,
            fmt::format("occupancy {} → {}, by {}{}; that is for blocks of {} threads, {}",
                        readable(*from, "%"), readable(*to, "%"), join(causes, " and "),
                        source.empty() ? "" : ", in the kernel at " + source, threads,
                        is_bound ? "as its launch bound says" : "since no launch bound is known"));
    change.baseline = *from;
    change.candidate = *to;
  }

  /// How many there are depends on unrolling, so only the first and the last count.
  void check_presence(std::string_view metric, std::string_view kind, Better better) {
    if (!differs(metric)) return;
    const bool is_new = before_[metric] == 0;
    const Verdict verdict = is_new == (better == Better::Lower) ? Verdict::Regressed : Verdict::Improved;
    if (is_new) {
      add(metric, verdict,
          fmt::format("new {} instructions{}: {}", kind, place_of(metric, after_, nullptr), step_of(metric)));
    } else if (after_[metric] == 0) {
      const std::string place = place_of(metric, before_, nullptr);
      add(metric, verdict,
          fmt::format("no more {} instructions: {}{}{}", kind, step_of(metric), place,
                      place.empty() ? "" : " of the baseline"));
    } else {
      add(metric, Verdict::Unchanged, fmt::format("{} instructions: {}", kind, step_of(metric)));
    }
  }

  /// " (FFMA +12, LDG -4)"
  std::string moved_opcodes() const {
    constexpr std::size_t kMostOpcodes = 4;
    auto gains = gains_of(before_.counts(code::kOpcodes), after_.counts(code::kOpcodes));
    std::ranges::stable_sort(gains, std::greater(), [](const auto& it) { return std::abs(it.second); });
    std::vector<std::string> parts;
    for (const auto& [opcode, count] : std::span(gains).first(std::min(gains.size(), kMostOpcodes)))
      parts.push_back(fmt::format("{} {:+.0f}", opcode, count));
    return parts.empty() ? "" : fmt::format(" ({})", join(parts, ", "));
  }

  CompiledCode before_;
  CompiledCode after_;
  std::set<std::string_view> told_;  ///< The metrics that another's change has named.
  CodeChanges result_;
};

}  // namespace

CodeChanges code_changes(db::Connection& db, ActionId baseline, ActionId candidate) {
  return CodeComparer(db, baseline, candidate).run();
}

std::string use_of_local_memory(db::Connection& db, ActionId action) {
  const CompiledCode it(db, action);
  if (it[code::kStack] == 0) return "";
  return fmt::format("it has spills or arrays in local memory{}: a stack of {}",
                     place_of(code::kLocalTraffic, it, nullptr), readable(it[code::kStack], "byte"));
}

}  // namespace profdb::analysis
