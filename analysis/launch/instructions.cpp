#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/launch/code.h"
#include "base/text.h"
#include "base/utf8.h"
#include "gpu/executed_code.h"
#include "gpu/hot_lines.h"

namespace profdb::analysis {
namespace {

using ByAddress = std::map<std::uint64_t, CodeLine>;

/// The profiler also lists the instructions that never ran.
void add_executed(const IAction& action, ByAddress& code) {
  const auto counts = action.metric_by_name("inst_executed");
  const auto pcs = counts ? counts->correlation_ids() : nullptr;
  if (!pcs) return;
  for (std::size_t i = 0; i < std::min(counts->num_instances(), pcs->num_instances()); ++i) {
    CodeLine& instruction = code[pcs->as_uint64(i)];
    instruction.executed = instruction.executed.value_or(0) + static_cast<std::int64_t>(counts->as_uint64(i));
  }
}

void add_samples(const IAction& action, ByAddress& code) {
  bool is_sampled = false;
  for (const gpu::HotLine& hot : gpu::hot_instructions(action)) {
    CodeLine& instruction = code[hot.pc];
    instruction.percent = 100 * hot.share;
    instruction.stall = hot.stall;
    if (hot.samples) instruction.samples = std::llround(*hot.samples);
    is_sampled |= hot.samples.has_value();
  }
  if (!is_sampled) return;
  for (auto& [pc, instruction] : code) instruction.samples = instruction.samples.value_or(0);
}

void add_source(const IAction& action, const SourceFiles& files, CodeLine& instruction) {
  const auto place = action.source_info(instruction.pc);
  if (!place) return;
  instruction.file = place->file_name();
  instruction.line = place->line();
  const auto file = files.find(instruction.file);
  if (file != files.end() && place->line() >= 1 && place->line() <= file->second.size())
    instruction.source = trim(file->second[place->line() - 1]);
}

}  // namespace

SourceFiles read_source_files(const IAction& action) {
  SourceFiles files;
  for (const auto& [name, content] : action.source_files()) {
    std::string path = name;
    std::ranges::replace(path, '\\', '/');
    std::string_view text = content;
    text = without_byte_order_mark(text);
    if (text.empty()) continue;
    if (text.ends_with('\n')) text.remove_suffix(1);
    std::vector<std::string> lines;
    for (std::string_view line : split(text, '\n')) {
      if (line.ends_with('\r')) line.remove_suffix(1);
      lines.emplace_back(line);
    }
    files.emplace(std::move(path), std::move(lines));
  }
  return files;
}

std::vector<CodeLine> read_instructions(const IAction& action, const SourceFiles& files, Sass sass) {
  ByAddress code;
  const std::optional<std::uint64_t> entry = gpu::entry_point(action);
  add_executed(action, code);
  if (code.empty()) {
    for (const auto& it : gpu::disassemble(action)) code.try_emplace(it.pc);
  }
  add_samples(action, code);
  if (code.empty()) return {};

  const std::uint64_t start = entry.value_or(code.begin()->first);
  std::vector<CodeLine> instructions;
  for (auto& [pc, instruction] : code) {
    instruction.pc = pc;
    instruction.offset = static_cast<std::int64_t>(pc - start);
    if (sass == Sass::Read) instruction.sass = trim(action.sass_by_pc(pc));
    add_source(action, files, instruction);
    instructions.push_back(std::move(instruction));
  }
  // The functions that a kernel calls can lie before it.
  std::ranges::stable_partition(instructions, [](const CodeLine& it) { return it.offset >= 0; });
  return instructions;
}

}  // namespace profdb::analysis
