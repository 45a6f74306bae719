#include "gpu/cubin/debug_build.h"

#include <algorithm>

#include "base/text.h"

namespace profdb::cubin {
namespace {

/// PTX begins with `.version 8.5`, then `.target sm_86, debug`. A cubin ends each line with a zero byte.
bool targets_debugger(std::string_view ptx) {
  const std::size_t start = ptx.find(".target sm_");
  if (start == std::string_view::npos) return false;
  ptx.remove_prefix(start);
  return contains(ptx.substr(0, ptx.find_first_of(std::string_view("\0\n/", 3))), "debug");
}

bool shows_debug_build(const Section& section) {
  // Which register holds which variable. Line tables and `.debug_info` also come with optimized code.
  if (section.name.starts_with(".nv_debug_info_reg_")) return true;
  if (section.name.starts_with(".nv_debug_ptx_txt")) return targets_debugger(section.content);
  // Newer compilers note their options, which remain when debug information is left out. A linker's -g says
  // nothing about the code.
  return section.name == ".note.nv.tkinfo" && contains(section.content, " -g ") &&
         !contains(section.content, "nvlink");
}

}  // namespace

bool is_debug_build(const ElfImage& image) {
  return std::ranges::any_of(image.sections(), shows_debug_build);
}

}  // namespace profdb::cubin
