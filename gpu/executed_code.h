// How much of a launch's code is of one kind, such as divisions, and where that is.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/hot_lines.h"
#include "gpu/opcodes.h"

namespace profdb::gpu {

/// A kind of operation. Both patterns are regular expressions for a whole opcode, with its modifiers.
struct Operation {
  std::string_view sass;  ///< One instruction that each such operation has.
  std::string_view ptx;   ///< All the instructions that come from such a line of PTX belong to it.
  double cost = 1;        ///< The instructions that the whole operation is worth.
};

inline constexpr Operation kAnyInstruction{".*", ".*"};
inline constexpr Operation kFp64Instruction{R"((D(ADD|MUL|FMA|SETP|SET|MNMX)|(F2F|F2I|I2F|FRND)\S*\.F64).*)",
                                            R"((add|sub|mul|fma|div|rcp|r?sqrt|setp|min|max|cvt)\..*f64.*)"};
/// Between double and a type that float would hold too.
inline constexpr Operation kDoubleConversion{R"(F2F\.F(64\.F32|32\.F64).*|I2F\.F64\.[US](8|16))",
                                             R"(cvt\.(\w+\.)*(f32\.f64|f64\.(f32|[us](8|16))))"};
inline constexpr Operation kMemoryAccess{R"((LD|ST)[GS]?(\..*)?)", R"((ld|st)\.(global|shared)\..*)"};
/// Of four bytes or fewer for each thread.
inline constexpr Operation kNarrowAccess{
    R"((LD|ST)[GS]?(\.(\D\w*|32))*)", R"((ld|st)\.(global|shared)(\.(nc|c[agsv]|volatile))*\.\D+(8|16|32))"};

/// It reads the best that a report has: its counts of opcodes, then the SASS, then the PTX. Only the SASS
/// takes long, and is read only if it is needed.
class ExecutedCode {
 public:
  struct Instruction {
    std::uint64_t pc = 0;
    std::string text;  ///< SASS.
    double count = 0;  ///< Executions by a warp, or a guess.
  };

  /// The action must outlive it.
  explicit ExecutedCode(const IAction& action);

  /// The share of the instructions of `whole` that `part` is worth. It is 0 where nothing tells.
  double share(const Operation& part, const Operation& whole = kAnyInstruction);
  /// Its instructions, each with what it is worth.
  ByInstruction places(const Operation& operation);

  /// For marking lines: where the SASS or else the PTX has them. Nothing where their counts would be a guess.
  ByInstruction counted_places(const Operation& operation);

  /// The report counts no instructions, so each loop is taken to run many times.
  bool is_guess() const { return mix_.counts.empty() && executed_.empty(); }

 private:
  /// By address. Empty without `nvdisasm`.
  const std::vector<Instruction>& sass();
  ByInstruction places_in_ptx(const Operation& operation) const;

  const IAction* action_;
  OpcodeMix mix_;
  ByInstruction executed_;
  std::optional<std::vector<Instruction>> sass_;
};

/// Whether its FP64 arithmetic works on data that is not double.
inline bool converts_to_double(ExecutedCode& code) {
  return code.share(kDoubleConversion, kFp64Instruction) >= 0.1;
}

/// The address of a kernel's first instruction.
std::optional<std::uint64_t> entry_point(const IAction& action);
/// Its instructions from there on, without the functions that it calls elsewhere. Empty without `nvdisasm`.
std::vector<ExecutedCode::Instruction> disassemble(const IAction& action);

}  // namespace profdb::gpu
