#include "ingest/compiled/kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "gpu/code_metrics.h"
#include "gpu/cubin/line_table.h"
#include "gpu/opcodes.h"
#include "gpu/sass.h"
#include "ingest/compiled/action.h"

namespace profdb::ingest::compiled {
namespace {

namespace code = gpu::code;
using Counts = std::map<std::string, std::uint64_t, std::less<>>;

/// A JSON object of the `most` largest, largest first.
std::string json_of(const Counts& counts, std::size_t most) {
  std::vector<std::pair<std::string_view, std::uint64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& it) { return it.second; });
  std::vector<std::string> members;
  for (const auto& [name, count] : std::span(sorted).first(std::min(most, sorted.size())))
    members.push_back(fmt::format("{}:{}", json_string(name), count));
  return '{' + join(members, ",") + '}';
}

/// The kernel's own, then those of the functions that it calls. Only separate compilation leaves those apart.
std::vector<std::uint32_t> sections_of(const cubin::ElfImage& image, std::uint32_t kernel) {
  std::vector<std::uint32_t> sections = {kernel};
  std::set<std::uint32_t> seen = {kernel};
  for (std::size_t i = 0; i < sections.size(); ++i) {
    for (const cubin::Relocation& relocation : image.relocations(sections[i])) {
      const cubin::Symbol* callee = image.code_symbol(relocation.symbol);
      if (callee != nullptr && !callee->is_kernel && seen.insert(callee->section).second)
        sections.push_back(callee->section);
    }
  }
  return sections;
}

/// "gemm.cu:42", or empty. Without the folder, which differs from build to build.
std::string line_at(const cubin::LineTable& lines, cubin::CodeOffset place) {
  const auto line = lines.find_own(place);
  if (!line || line->file == 0 || line->number == 0) return "";
  const std::string_view path = lines.files()[line->file];
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), line->number);
}

class InstructionCounter {
 public:
  InstructionCounter(const cubin::Disassembly& listing, const cubin::LineTable& lines)
      : listing_(listing), lines_(lines) {}

  void add(std::uint32_t section) {
    auto instructions = listing_.instructions(section);
    // A section ends with a branch to itself, and padding.
    const auto ends_with = [&](std::string_view opcode) {
      return !instructions.empty() && gpu::opcode_of(instructions.back().text) == opcode;
    };
    while (ends_with("NOP")) instructions = instructions.first(instructions.size() - 1);
    if (ends_with("BRA")) instructions = instructions.first(instructions.size() - 1);

    for (const cubin::Disassembly::Instruction& it : instructions) {
      const std::string_view opcode = gpu::opcode_of(it.text);
      const std::string_view base = gpu::base_opcode(opcode);
      const auto count_on_line = [&](std::string_view metric, std::uint64_t amount) {
        totals_[metric] += amount;
        const std::string line = line_at(lines_, listing_.place_of(it, section));
        if (!line.empty()) by_line_[metric][line] += amount;
      };
      sass_.field(gpu::without_places(it.text));
      ++opcodes_[std::string(base)];
      ++totals_[code::kInstructions];
      if (base == "LDL" || base == "STL") {
        ++totals_[base == "LDL" ? code::kLocalLoads : code::kLocalStores];
        count_on_line(code::kLocalTraffic, gpu::bytes_moved_by(opcode));
      }
      if (gpu::is_fp64_opcode(opcode)) count_on_line(code::kFp64, 1);
      if (gpu::is_tensor_opcode(opcode)) count_on_line(code::kTensor, 1);
    }
  }

  void add_metrics_to(db::Action& action) {
    constexpr std::size_t kMostLines = 20;
    for (const std::string_view metric : {code::kInstructions, code::kLocalLoads, code::kLocalStores,
                                          code::kLocalTraffic, code::kFp64, code::kTensor})
      add_metric(action, metric, totals_[metric]);
    add_metric(action, code::kSassHash, sass_.digest().hex().substr(0, 16));
    add_metric(action, code::kOpcodes, json_of(opcodes_, opcodes_.size()));
    std::vector<std::string> members;
    for (const auto& [metric, lines] : by_line_)
      members.push_back(fmt::format("{}:{}", json_string(metric), json_of(lines, kMostLines)));
    if (!members.empty()) add_metric(action, code::kLines, '{' + join(members, ",") + '}');
  }

 private:
  const cubin::Disassembly& listing_;
  const cubin::LineTable& lines_;
  Hasher sass_;
  Counts opcodes_;
  std::map<std::string_view, std::uint64_t> totals_;
  std::map<std::string_view, Counts> by_line_;
};

}  // namespace

std::vector<db::Action> describe_kernels(const cubin::Cubin& cubin,
                                         std::span<const cubin::KernelResources> kernels,
                                         const cubin::Disassembly* listing) {
  const cubin::ElfImage& image = cubin.image();
  const cubin::LineTable lines(image, ".debug_line");
  const bool is_debug_build = cubin.is_debug_build();
  std::vector<db::Action> actions;
  for (const cubin::KernelResources& kernel : kernels) {
    db::Action& action = actions.emplace_back(action_of(image.architecture(), kernel));
    action.code_hash = cubin.code_hash(kernel.mangled_name);
    action.debug_build = is_debug_build;
    if (std::string line = line_at(lines, {kernel.section, 0}); !line.empty())
      add_metric(action, code::kSource, std::move(line));
    if (listing == nullptr) continue;
    InstructionCounter counter(*listing, lines);
    for (const std::uint32_t section : sections_of(image, kernel.section)) counter.add(section);
    counter.add_metrics_to(action);
  }
  return actions;
}

}  // namespace profdb::ingest::compiled
