#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

struct Elf;

namespace profdb::cubin {

/// A place in a cubin's code, wherever that is loaded. Each function has a section of its own.
struct CodeOffset {
  std::uint32_t section = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const CodeOffset&) const = default;
};

struct Section {
  std::string_view name;
  std::string_view content;
  std::uint64_t size = 0;  ///< Also of memory that has no content in the file.
  std::uint32_t info = 0;  ///< Its sh_info.
  bool is_code = false;
  /// Older profilers saved the image after the driver had relocated it. Zero in any other.
  std::uint64_t address = 0;
};

struct Symbol {
  std::string_view name;
  std::uint64_t value = 0;  ///< An offset into the section or, once relocated, an address.
  std::uint32_t section = 0;
  bool is_kernel = false;
};

struct Relocation {
  std::uint64_t offset = 0;  ///< Of the bytes to patch.
  std::uint32_t symbol = 0;
  std::optional<std::int64_t> addend;  ///< Without one, the bytes to patch hold it.
};

/// The sections, symbols and relocations of a cubin, checked against its size. Safe to share between threads.
class ElfImage {
 public:
  explicit ElfImage(std::string bytes);

  std::size_t size() const { return bytes_.size(); }
  std::span<const Section> sections() const { return sections_; }
  std::span<const Symbol> symbols() const { return symbols_; }

  /// The compute capability that it was compiled for: 86 for sm_86.
  int architecture() const { return architecture_; }
  /// False for what `nvcc -rdc=true` leaves for the device linker.
  bool is_linked() const { return is_linked_; }
  std::optional<std::uint32_t> find_section(std::string_view name) const;

  /// Null where there is no such symbol, or it is not in code.
  const Symbol* code_symbol(std::uint32_t index) const;
  const Symbol* function(std::string_view name) const;

  /// Where a symbol in code points.
  CodeOffset offset_of(const Symbol& symbol) const;

  /// Those that patch a section, by offset.
  std::vector<Relocation> relocations(std::uint32_t section) const;

 private:
  struct End {
    void operator()(Elf* elf) const;
  };

  void read_header();
  void read_sections();
  void read_symbols(std::uint32_t table);

  std::string bytes_;
  std::unique_ptr<Elf, End> elf_;
  mutable std::mutex elf_mutex_;  // libelf fills its caches without a lock
  int architecture_ = 0;
  bool is_linked_ = false;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
  std::unordered_map<std::string_view, std::uint32_t> functions_;
  std::unordered_multimap<std::uint32_t, std::uint32_t> relocation_tables_;  // by the section that they patch
};

}  // namespace profdb::cubin
