#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpu/cubin/elf_image.h"

namespace profdb::cubin {

/// What the compiler gave one kernel. The sizes are in bytes.
struct KernelResources {
  std::string mangled_name;
  std::uint32_t section = 0;  ///< Of its code.
  std::uint64_t registers = 0;
  std::uint64_t stack = 0;  ///< For each thread, like `local`.
  std::uint64_t local = 0;
  std::uint64_t shared = 0;           ///< Static, and without what the driver reserves for each block.
  std::uint64_t constant = 0;         ///< Its parameters and literals.
  std::uint64_t module_constant = 0;  ///< The `__constant__` variables of its cubin.
  std::optional<std::uint64_t> launch_bound;  ///< The most threads of a block, where it declares that.
};

/// In the order of their code. The tests hold these against `cuobjdump -res-usage`.
std::vector<KernelResources> kernels_of(const ElfImage& image);

}  // namespace profdb::cubin
