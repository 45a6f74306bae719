#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/cubin/elf_image.h"

namespace profdb::cubin {

/// All the machine code of a cubin as text, from one run of `nvdisasm`.
class Disassembly {
 public:
  enum class Cache : std::uint8_t { Ignore, Use };

  /// Where nvdisasm is missing, refuses or hangs, this is empty.
  Disassembly(const ElfImage& image, std::uint32_t sm_version, Cache cache = Cache::Ignore);
  Disassembly(const Disassembly&) = delete;
  Disassembly& operator=(const Disassembly&) = delete;

  /// The instruction that starts at `code`, as it reads when loaded at `pc`, laid out as Nsight Compute does:
  /// "@P0   BRA 0x7fbd8325d9c0". Empty where none starts there.
  std::string instruction(CodeOffset code, std::uint64_t pc) const;

  struct Instruction {
    std::uint64_t address = 0;  ///< In the listing.
    std::string_view text;      ///< As nvdisasm prints it, without the semicolon.
  };

  std::span<const Instruction> instructions(std::uint32_t section) const;
  CodeOffset place_of(const Instruction& instruction, std::uint32_t section) const {
    return {section, instruction.address - section_starts_[section]};
  }

  /// Why it is empty, and what to do; or nothing.
  const std::string& problem() const { return problem_; }

 private:
  void index_listing();

  std::vector<std::uint64_t> section_starts_;  // the address of each section in the listing, and last its end
  std::string problem_;
  std::string listing_;
  std::vector<Instruction> instructions_;  // by address
};

}  // namespace profdb::cubin
