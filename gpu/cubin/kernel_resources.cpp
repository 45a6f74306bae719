#include "gpu/cubin/kernel_resources.h"

#include <algorithm>
#include <map>

#include "gpu/cubin/byte_reader.h"
#include "gpu/occupancy.h"

namespace profdb::cubin {
namespace {

/// `cuobjdump -elf` lists them by name.
enum InfoAttribute : std::uint8_t {
  kMaxThreads = 0x05,
  kRequiredThreads = 0x10,
  kFrameSize = 0x11,
  kStackSize = 0x12,
  kRegisterCount = 0x2f,
};

/// Each attribute of an `.nv.info` section has a format, a kind and two more bytes. In format 4, those count
/// the bytes that follow.
template <class Visit>
void for_each_attribute(std::string_view info, const Visit& visit) {
  constexpr std::uint8_t kHasContent = 4;
  for (ByteReader in(info); !in.done();) {
    const std::uint8_t format = in.byte();
    const std::uint8_t kind = in.byte();
    const std::uint64_t size = in.fixed(2);
    if (format == kHasContent) visit(kind, in.part(size));
  }
}

using ByName = std::map<std::string_view, KernelResources>;

void read_common_info(const ElfImage& image, std::string_view info, ByName& kernels) {
  constexpr std::uint64_t kUnknown = 0xffff'ffff;  // the stack of a recursion
  for_each_attribute(info, [&](std::uint8_t kind, ByteReader in) {
    if (kind != kFrameSize && kind != kStackSize && kind != kRegisterCount) return;
    const Symbol* symbol = image.code_symbol(static_cast<std::uint32_t>(in.fixed(4)));
    const std::uint64_t value = in.fixed(4);
    const auto kernel = symbol == nullptr ? kernels.end() : kernels.find(symbol->name);
    if (kernel == kernels.end() || value == kUnknown) return;
    std::uint64_t& amount = kind == kRegisterCount ? kernel->second.registers : kernel->second.stack;
    amount = std::max(amount, value);
  });
}

/// `kind` is "shared" for the section ".nv.shared.KERNEL".
void read_own_section(std::string_view kind, const Section& section, KernelResources& kernel) {
  if (kind == "shared") kernel.shared = section.size;
  if (kind == "local") kernel.local = section.size;
  if (kind.starts_with("constant")) kernel.constant += section.size;
  if (kind != "info") return;
  for_each_attribute(section.content, [&](std::uint8_t attribute, ByteReader in) {
    if (attribute == kMaxThreads || attribute == kRequiredThreads)
      kernel.launch_bound = in.fixed(4) * in.fixed(4) * in.fixed(4);
  });
}

}  // namespace

std::vector<KernelResources> kernels_of(const ElfImage& image) {
  ByName by_name;
  for (const Symbol& symbol : image.symbols()) {
    if (symbol.is_kernel && image.function(symbol.name) == &symbol)
      by_name[symbol.name] = {std::string(symbol.name), symbol.section};
  }

  constexpr std::string_view kPrefix = ".nv.";
  std::uint64_t module_constant = 0;
  for (const Section& section : image.sections()) {
    if (!section.name.starts_with(kPrefix)) continue;
    const std::string_view rest = section.name.substr(kPrefix.size());
    const std::size_t dot = rest.find('.');
    if (rest == "info") read_common_info(image, section.content, by_name);
    if (rest == "constant3") module_constant = section.size;
    if (dot == std::string_view::npos) continue;
    if (const auto kernel = by_name.find(rest.substr(dot + 1)); kernel != by_name.end())
      read_own_section(rest.substr(0, dot), section, kernel->second);
  }

  // From Hopper on, a linked kernel's section also has room for what the driver reserves.
  const std::uint64_t reserved =
      image.architecture() >= 90 && image.is_linked() ? gpu::kReservedSharedBytes : 0;
  std::vector<KernelResources> kernels;
  for (auto& [name, kernel] : by_name) {
    kernel.module_constant = module_constant;
    // Older compilers have the count only in the header of the code.
    if (kernel.registers == 0) kernel.registers = image.sections()[kernel.section].info >> 24U;
    if (kernel.shared >= reserved) kernel.shared -= reserved;
    kernels.push_back(std::move(kernel));
  }
  std::ranges::stable_sort(kernels, {}, &KernelResources::section);
  return kernels;
}

}  // namespace profdb::cubin
