#include "gpu/executed_code.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/text.h"
#include "gpu/launch_shape.h"
#include "gpu/sass.h"

namespace profdb::gpu {
namespace {

constexpr std::uint64_t kInstructionBytes = 16;

const RE2& compiled(std::string_view pattern) {
  static std::mutex mutex;
  static std::map<std::string_view, const RE2> known;
  const std::scoped_lock lock(mutex);
  return known.try_emplace(pattern, std::string(pattern)).first->second;
}

/// PTX has a tab after the opcode.
bool has_opcode(std::string_view text, const RE2& pattern) {
  const std::string_view opcode = opcode_of(text);
  return RE2::FullMatch(re2::StringPiece(opcode.data(), std::min(opcode.size(), opcode.find('\t'))), pattern);
}

/// A branch backwards closes a loop.
void guess_counts(std::vector<ExecutedCode::Instruction>& code) {
  constexpr double kRoundsOfLoop = 16;
  std::map<std::uint64_t, std::uint64_t> loops;
  for (const ExecutedCode::Instruction& it : code) {
    const std::optional<std::uint64_t> target = branch_target(it.text);
    if (target && *target < it.pc && base_opcode(opcode_of(it.text)) == "BRA") loops[*target] = it.pc;
  }
  for (ExecutedCode::Instruction& it : code) {
    it.count = 1;
    for (const auto& [first, last] : loops) it.count *= first <= it.pc && it.pc <= last ? kRoundsOfLoop : 1;
  }
}

}  // namespace

std::optional<std::uint64_t> entry_point(const IAction& action) {
  if (action.workload_type() == IAction::WorkloadType::COMPILED) return 0;
  const auto pcs = action.metric_by_name("launch__function_pcs");
  return pcs && pcs->num_instances() > 0 ? std::optional(pcs->as_uint64(0)) : std::nullopt;
}

// The compiler ends a kernel with a branch to itself, and pads the rest.
std::vector<ExecutedCode::Instruction> disassemble(const IAction& action) {
  std::vector<ExecutedCode::Instruction> code;
  for (auto pc = entry_point(action); pc; *pc += kInstructionBytes) {
    std::string sass(trim(action.sass_by_pc(*pc)));
    if (sass.empty() || sass == fmt::format("BRA {:#x}", *pc)) break;
    code.push_back({*pc, std::move(sass)});
  }
  return code;
}

ExecutedCode::ExecutedCode(const IAction& action)
    : action_(&action),
      mix_(opcode_mix(action, OpcodeDetail::Modifiers)),
      executed_(by_instruction(action, "inst_executed")) {}

const std::vector<ExecutedCode::Instruction>& ExecutedCode::sass() {
  constexpr int kTuring = 75;  // nvdisasm refuses older code, or hangs on it
  if (sass_) return *sass_;
  std::vector<Instruction>& code = sass_.emplace();
  if (compute_capability(*action_) < kTuring) return code;
  if (executed_.empty()) {
    code = disassemble(*action_);
    guess_counts(code);
  }
  for (const auto& [pc, count] : executed_) {
    if (std::string text = action_->sass_by_pc(pc); !text.empty())
      code.push_back({pc, std::move(text), count});
  }
  return code;
}

ByInstruction ExecutedCode::places_in_ptx(const Operation& operation) const {
  ByInstruction found;
  const RE2& pattern = compiled(operation.ptx);
  for (const auto& [pc, count] : executed_) {
    if (has_opcode(action_->ptx_by_pc(pc), pattern)) found[pc] = count;
  }
  return found;
}

ByInstruction ExecutedCode::places(const Operation& operation) {
  if (sass().empty()) return places_in_ptx(operation);
  ByInstruction found;
  const RE2& pattern = compiled(operation.sass);
  for (const Instruction& it : sass()) {
    if (has_opcode(it.text, pattern)) found[it.pc] = it.count * operation.cost;
  }
  return found;
}

ByInstruction ExecutedCode::counted_places(const Operation& operation) {
  if (executed_.empty()) return {};
  const ByInstruction found = places(operation);
  return found.empty() ? places_in_ptx(operation) : found;
}

double ExecutedCode::share(const Operation& part, const Operation& whole) {
  const auto amount = [&](const Operation& operation) {
    double sum = 0;
    if (mix_.source.name.ends_with("_with_modifier_all")) {
      const RE2& pattern = compiled(operation.sass);
      for (const OpcodeCount& it : mix_.counts) sum += has_opcode(it.opcode, pattern) ? it.warps : 0;
      return sum * operation.cost;
    }
    for (const auto& [pc, count] : places(operation)) sum += count;
    return sum;
  };
  const double all = amount(whole);
  return all > 0 ? std::min(1.0, amount(part) / all) : 0;
}

}  // namespace profdb::gpu
