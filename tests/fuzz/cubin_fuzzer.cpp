// Any bytes, as a cubin: profdb::Error is the only way to fail.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpu/cubin/cubin.h"
#include "gpu/cubin/kernel_resources.h"
#include "profdb/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace profdb::cubin;
  constexpr std::uint64_t spacing = 1 << 20;

  // Placing symbols by index reaches the functions without knowing their names.
  std::vector<Placement> placements;
  for (std::uint32_t index = 1; index <= 32; ++index) placements.push_back({"", index * spacing, index});
  try {
    const auto cubin = std::make_shared<Cubin>(std::string(data, data + size));
    kernels_of(cubin->image());
    cubin->code_hash("_Z4gemmPf");
    const LoadedModule module(cubin, placements);
    for (const Placement& placement : placements) {
      for (const std::uint64_t offset : {0, 16, 256, 4096}) {
        module.source_line(placement.address + offset);
        module.ptx(placement.address + offset);
      }
    }
  } catch (const profdb::Error&) {
    return 0;
  }
  return 0;
}
