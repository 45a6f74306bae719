#include "gpu/cubin/address_map.h"

#include <algorithm>

namespace profdb::cubin {
namespace {

/// The index tells apart static functions of one name, but older reports give only the name.
const Symbol* symbol_of(const ElfImage& image, const Placement& placement) {
  const Symbol* indexed = placement.symbol_index ? image.code_symbol(*placement.symbol_index) : nullptr;
  if (indexed != nullptr && indexed->name == placement.name) return indexed;
  const Symbol* named = image.function(placement.name);
  return named != nullptr ? named : indexed;
}

}  // namespace

AddressMap::AddressMap(const ElfImage& image, std::span<const Placement> placements) {
  const std::span<const Section> sections = image.sections();
  const auto place = [&](std::uint32_t section, std::uint64_t address) {
    if (address != 0) regions_.push_back({address, sections[section].content.size(), section});
  };

  if (placements.empty()) {
    for (std::uint32_t section = 0; section < sections.size(); ++section)
      place(section, sections[section].address);
  }
  for (const Placement& placement : placements) {
    const Symbol* symbol = symbol_of(image, placement);
    if (symbol == nullptr) continue;
    const CodeOffset code = image.offset_of(*symbol);
    if (placement.address > code.offset) place(code.section, placement.address - code.offset);
  }
  std::ranges::stable_sort(regions_, {}, &Region::address);
}

AddressMap::AddressMap(const ElfImage& image, std::string_view function) {
  if (const Symbol* symbol = image.function(function))
    regions_.push_back({0, image.sections()[symbol->section].content.size(), symbol->section});
}

std::optional<CodeOffset> AddressMap::find(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(regions_, address, {}, &Region::address);
  if (next == regions_.begin()) return std::nullopt;
  const Region& region = *std::prev(next);
  if (address - region.address >= region.size) return std::nullopt;
  return CodeOffset{region.section, address - region.address};
}

}  // namespace profdb::cubin
