#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/cubin/elf_image.h"

namespace profdb::cubin {

/// A decoded DWARF line table, of version 2 (which ptxas writes) to 4.
///
/// libdw reads these too, but every function of a cubin starts at address 0, and libdw sorts the rows of all
/// functions together without applying the relocations that tell them apart.
class LineTable {
 public:
  struct Line {
    std::uint32_t file = 0;  ///< An index into `files()`.
    std::uint32_t number = 0;
  };

  /// Empty where the image has no such section.
  LineTable(const ElfImage& image, std::string_view section_name);

  /// As Nsight Compute has it.
  std::optional<Line> find(CodeOffset code) const;

  /// For code that was inlined from a library's header, such as an intrinsic, the line that called it.
  std::optional<Line> find_own(CodeOffset code) const;

  /// Normalized paths. The first is empty: it stands for rows that name no file.
  std::span<const std::string> files() const { return files_; }

 private:
  class Decoder;

  struct Row {
    std::uint64_t offset = 0;
    Line line;
    Line own;
  };

  /// The rows of one stretch of code, by offset.
  struct Sequence {
    CodeOffset start;
    std::uint64_t end = 0;
    std::vector<Row> rows;
  };

  const Row* row_at(CodeOffset code) const;

  std::vector<std::string> files_ = {""};
  std::vector<Sequence> sequences_;  // by start
};

}  // namespace profdb::cubin
