#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace profdb::cubin {

class AddressMap;
class ElfImage;

/// Where the driver put one function of a module.
struct Placement {
  std::string name;  ///< Mangled.
  std::uint64_t address = 0;
  std::optional<std::uint32_t> symbol_index;
};

struct SourceLine {
  std::string_view file;  ///< Lives as long as the Cubin.
  std::uint32_t line = 0;
};

/// The ELF image of a module's machine code. Its tables are decoded when they are first needed, and once.
///
/// Any number of threads may share one. Damage throws Error(BadInput) from the first call that meets it,
/// the constructor included.
class Cubin {
 public:
  explicit Cubin(std::string image);
  ~Cubin();

  /// A hash of one function's machine code; nothing if the cubin has no such function.
  std::optional<std::int64_t> code_hash(std::string_view mangled_name) const;

  /// Whether it was compiled for a debugger (`nvcc -G`), and so without optimization. `-lineinfo` and
  /// `-G -dopt on` give optimized code, and do not count.
  bool is_debug_build() const;

  /// Of the image, in bytes.
  std::size_t size() const;

  const ElfImage& image() const;

 private:
  friend class LoadedModule;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// A cubin at the addresses that it had in one process. Cheap to make and to copy, and safe to share.
class LoadedModule {
 public:
  /// With no placements the cubin must be already relocated, or else no address has an answer.
  LoadedModule(std::shared_ptr<Cubin> cubin, std::span<const Placement> placements);

  /// One function alone, at the address 0, as the compiler's tools list it.
  LoadedModule(std::shared_ptr<Cubin> cubin, std::string_view mangled_name);

  /// Nothing for an address outside the module, or for code compiled without `-lineinfo`.
  std::optional<SourceLine> source_line(std::uint64_t pc) const;

  /// The PTX line that the instruction came from, or an empty string.
  std::string ptx(std::uint64_t pc) const;

  /// The instruction as text, or an empty string. `sm_version` is major << 16 | minor.
  /// Runs `nvdisasm` from PATH unless its listing is cached; where that fails, says so once on standard
  /// error.
  std::string sass(std::uint64_t pc, std::uint32_t sm_version) const;

 private:
  std::shared_ptr<Cubin> cubin_;
  std::shared_ptr<const AddressMap> addresses_;
};

}  // namespace profdb::cubin
