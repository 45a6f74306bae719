#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpu/cubin/cubin.h"
#include "gpu/cubin/elf_image.h"

namespace profdb::cubin {

/// Finds the code that an address points into.
class AddressMap {
 public:
  /// By the driver's placements or, with none, by the addresses in a cubin that is already relocated.
  explicit AddressMap(const ElfImage& image, std::span<const Placement> placements = {});

  /// One function alone, at the address 0.
  AddressMap(const ElfImage& image, std::string_view function);

  std::optional<CodeOffset> find(std::uint64_t address) const;

 private:
  struct Region {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint32_t section = 0;
  };

  std::vector<Region> regions_;  // by address
};

}  // namespace profdb::cubin
