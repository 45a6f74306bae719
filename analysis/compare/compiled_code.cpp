// Verdicts on kernels that were compiled, but not run.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/exemptions.h"
#include "analysis/compare/stages.h"
#include "analysis/launch/code_changes.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "db/kernels/namesakes.h"
#include "gpu/code_metrics.h"

namespace profdb::analysis {
namespace {

Fact fact_of(std::string_view metric, double baseline, double candidate, Verdict verdict) {
  return {{.metric = std::string(metric),
           .unit = std::string(gpu::code::unit_of(metric)),
           .better = gpu::code::better_of(metric),
           .baseline = baseline,
           .candidate = candidate,
           .change = relative_change(baseline, candidate),
           .verdict = verdict}};
}

double registers_of(const Track& track) {
  return static_cast<double>(identity_of(track).variant.registers.value_or(0));
}

/// The last fact has the registers, and all changes that are neither good nor bad.
void add_facts(const Context& context, const CodeChanges& found, Kernel& kernel) {
  const bool is_gated = std::ranges::any_of(context.metrics, &Metric::is_duration);
  Fact rest = fact_of(gpu::code::kRegisters, registers_of(*kernel.baseline), registers_of(*kernel.candidate),
                      Verdict::Unchanged);
  for (const CodeChange& it : found.changes) {
    const bool is_judged = is_gated && it.verdict != Verdict::Unchanged;
    if (is_judged) kernel.facts.push_back(fact_of(it.metric, it.baseline, it.candidate, it.verdict));
    (is_judged ? kernel.facts.back() : rest).reasons.push_back(it.text);
  }
  if (context.settings.pins_code && found.sass_differs == true) {
    const auto instructions = std::ranges::find(found.changes, gpu::code::kInstructions, &CodeChange::metric);
    kernel.facts.push_back(
        fact_of(instructions->metric, instructions->baseline, instructions->candidate, Verdict::Regressed));
    kernel.facts.back().reasons = {
        fmt::format("the SASS is pinned, and changed; `profdb diff {} {} --sass` shows where",
                    raw(*kernel.row.baseline->action), raw(*kernel.row.candidate->action))};
  }
  if (found.changes.empty()) {
    rest.reasons.emplace_back(kernel.row.code_changed == false ? "the machine code is identical"
                              : found.sass_differs
                                  ? "the SASS is the same, but for register numbers and addresses"
                                  : "it needs the same registers and memory");
  }
  kernel.facts.push_back(std::move(rest));
  kernel.row.is_remarkable = !found.changes.empty();
}

}  // namespace

void check_compiled_code(const Context& context, Catalog& catalog, std::span<Kernel> kernels,
                         Obstacles& obstacles) {
  Namesakes namesakes(context.db, catalog);
  std::size_t unread = 0;
  bool has_cubins = false;
  for (Kernel& kernel : kernels) {
    if (!kernel.is_compiled() || kernel.candidate == nullptr) continue;
    KernelComparison& row = kernel.row;
    if (kernel.is_ambiguous() || row.has_removed_namesake) {
      obstacles.is_partial = true;
      row.fails_gate = context.settings.pins_code && !is_muted(context.settings, kernel.name());
    }
    if (kernel.is_paired()) {
      const CodeChanges found = code_changes(context.db, *row.baseline->action, *row.candidate->action);
      add_facts(context, found, kernel);
      if (!found.sass_differs && row.code_changed != false) {
        ++unread;
        has_cubins |= kernel.identity().variant.code_hash && identity_of(*kernel.baseline).variant.code_hash;
      }
    } else if (std::string use = use_of_local_memory(context.db, *row.candidate->action); !use.empty()) {
      row.reasons.push_back(std::move(use));
      row.is_remarkable = true;
    }
    if (!row.is_remarkable || kernel.facts.empty()) continue;
    if (const auto time = newest_time_of(context.db, namesakes.of(kernel.newest().kernel))) {
      row.measured_ns = time->ns;
      kernel.facts.back().reasons.push_back(
          fmt::format("it took {} in the run {}", readable(time->ns, "ns"), time->run));
    }
  }
  if (unread == 0) return;

  const std::string lack =
      fmt::format("the instructions of {} are unknown, since {}", count_of(unread, "kernel"),
                  has_cubins ? "nvdisasm could not read them (see the view diagnostics)" : "a log has none");
  if (context.settings.pins_code) return obstacles.meet(ObstacleKind::Incomplete, lack);
  obstacles.is_partial |= has_cubins;
  obstacles.result.notes.push_back(lack + ", so FP64 and tensor instructions were not checked");
}

}  // namespace profdb::analysis
