#include "gpu/cubin/disassembly.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "gpu/cubin/listing_cache.h"

namespace profdb::cubin {
namespace {

// Too large for any immediate operand but a 64-bit one, so a number near it is a branch target.
constexpr std::uint64_t kListingBase = 0x7e'0000'0000;

/// nvdisasm takes about a second for a megabyte, and some versions never finish with Volta code.
std::chrono::seconds time_limit(std::size_t code_size) {
  return std::chrono::seconds(20 + 10 * (code_size >> 20));
}

/// Raw instructions and not the ELF file, because nvdisasm rejects cubins that the driver has relocated.
ProcessResult disassemble(std::string_view code, std::uint32_t sm_version) {
  return run_process({"nvdisasm", "-b", fmt::format("SM{}{}", sm_version >> 16, sm_version & 0xffff),
                      "--no-dataflow", "--base-address", fmt::format("{:#x}", kListingBase), "/dev/stdin"},
                     {.input = code, .time_limit = time_limit(code.size())});
}

/// Another nvdisasm can print other text. Empty if there is none.
std::optional<Digest> listing_key(std::string_view code, std::uint32_t sm_version) {
  for (const std::string_view folder : split(environment_variable("PATH"), ':')) {
    const std::filesystem::path program = std::filesystem::path(folder) / "nvdisasm";
    struct stat file{};
    if (access(program.c_str(), X_OK) != 0 || stat(program.c_str(), &file) != 0) continue;
    Hasher key;
    key.field(program.native()).field(file.st_size).field(file.st_mtim.tv_sec).field(file.st_mtim.tv_nsec);
    return key.field(kListingBase).field(sm_version).field(code).digest();
  }
  return std::nullopt;
}

/// Removes the hexadecimal digits at the start of `text`, and returns their value.
std::uint64_t take_hex(std::string_view& text) {
  std::uint64_t value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value, 16).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

}  // namespace

Disassembly::Disassembly(const ElfImage& image, std::uint32_t sm_version, Cache cache) {
  std::string code;
  for (const Section& section : image.sections()) {
    section_starts_.push_back(kListingBase + code.size());
    if (section.is_code) code += section.content;
    if (code.size() > image.size()) fail(ErrorKind::BadInput, "the cubin is damaged: its functions overlap");
  }
  section_starts_.push_back(kListingBase + code.size());
  const std::optional<Digest> key = cache == Cache::Use ? listing_key(code, sm_version) : std::nullopt;
  if (std::optional<std::string> cached = key ? cached_listing(*key) : std::nullopt) {
    listing_ = std::move(*cached);
    index_listing();
    return;
  }
  ProcessResult result = disassemble(code, sm_version);
  if (!result.succeeded()) {
    problem_ = fmt::format(
        "nvdisasm {}. Put one that supports the GPU on PATH; it comes with the CUDA toolkit, and conda-forge "
        "has it as cuda-nvdisasm",
        result.describe());
    return;
  }
  listing_ = std::move(result.output);
  if (key) cache_listing(*key, listing_);
  index_listing();
}

// An instruction's line: "        /*7e00000200*/              @!P0 BRA 0x7e00000260 ;"
void Disassembly::index_listing() {
  for (std::string_view line : split(listing_, '\n')) {
    line = trim(line);
    if (!line.starts_with("/*")) continue;
    line.remove_prefix(2);
    const std::uint64_t address = take_hex(line);
    if (!line.starts_with("*/")) continue;
    line.remove_prefix(2);
    if (instructions_.empty() || address > instructions_.back().address)
      instructions_.push_back({address, trim(line.substr(0, line.rfind(';')))});
  }
}

std::span<const Disassembly::Instruction> Disassembly::instructions(std::uint32_t section) const {
  const auto start_of = [&](std::uint32_t index) {
    return std::ranges::lower_bound(instructions_, section_starts_[index], {}, &Instruction::address);
  };
  return {start_of(section), start_of(section + 1)};
}

std::string Disassembly::instruction(CodeOffset code, std::uint64_t pc) const {
  const std::uint64_t address = section_starts_[code.section] + code.offset;
  const auto found = std::ranges::lower_bound(instructions_, address, {}, &Instruction::address);
  if (found == instructions_.end() || found->address != address) return {};

  std::string_view rest = found->text;
  const std::string_view predicate = rest.substr(0, rest.starts_with('@') ? rest.find(' ') : 0);
  rest = trim(rest.substr(predicate.size()));
  std::string text = fmt::format("{:<5} ", predicate);
  for (std::size_t number = 0; (number = rest.find("0x")) != std::string_view::npos;) {
    text += rest.substr(0, number);
    rest.remove_prefix(number + 2);
    const std::string_view digits = rest;
    const std::uint64_t value = take_hex(rest);
    const bool is_target = value >= kListingBase && value <= section_starts_.back();
    text += is_target ? fmt::format("{:#x}", value - address + pc)
                      : fmt::format("0x{}", digits.substr(0, digits.size() - rest.size()));
  }
  text += rest;
  // These hints steer the operand cache, and Nsight Compute does not show them.
  return replace_all(text, ".reuse", "");
}

}  // namespace profdb::cubin
