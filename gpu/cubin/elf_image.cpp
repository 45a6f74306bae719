#include "gpu/cubin/elf_image.h"

#include <gelf.h>

#include <algorithm>

#include "base/fail.h"

namespace profdb::cubin {
namespace {

constexpr unsigned kEntryPoint = 0x10;  // in a symbol's st_other

template <class Pointer>
Pointer checked(Pointer result) {
  if (result == nullptr) fail(ErrorKind::BadInput, "the cubin is damaged: {}", elf_errmsg(-1));
  return result;
}

Elf* open_elf(std::string& bytes) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  if (!bytes.starts_with(ELFMAG)) fail(ErrorKind::BadInput, "the cubin is not an ELF file");
  return checked(elf_memory(bytes.data(), bytes.size()));
}

GElf_Shdr header_of(Elf* elf, std::size_t section) {
  GElf_Shdr header;
  checked(gelf_getshdr(checked(elf_getscn(elf, section)), &header));
  return header;
}

}  // namespace

void ElfImage::End::operator()(Elf* elf) const { elf_end(elf); }

ElfImage::ElfImage(std::string bytes) : bytes_(std::move(bytes)), elf_(open_elf(bytes_)) {
  read_header();
  read_sections();
}

void ElfImage::read_header() {
  GElf_Ehdr header;
  checked(gelf_getehdr(elf_.get(), &header));
  // Version 8, which came with Blackwell, has it in the second byte of the flags.
  architecture_ = static_cast<int>(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U) & 0xffU);
  is_linked_ = header.e_type != ET_REL;
}

void ElfImage::read_sections() {
  std::size_t count = 0;
  std::size_t names = 0;
  // libelf reports no sections, and no error, where their table lies past the end of the file.
  if (elf_getshdrnum(elf_.get(), &count) != 0 || count == 0 || elf_getshdrstrndx(elf_.get(), &names) != 0) {
    fail(ErrorKind::BadInput, "the cubin is damaged: its table of sections is missing");
  }

  std::optional<std::uint32_t> symbol_table;
  sections_.resize(count);
  for (std::uint32_t index = 1; index < count; ++index) {
    const GElf_Shdr header = header_of(elf_.get(), index);
    Section& section = sections_[index];
    section.name = checked(elf_strptr(elf_.get(), names, header.sh_name));
    section.size = header.sh_size;
    section.info = header.sh_info;
    if (header.sh_type == SHT_SYMTAB) symbol_table = index;
    if (header.sh_type == SHT_REL || header.sh_type == SHT_RELA)
      relocation_tables_.emplace(header.sh_info, index);
    // Sections of NVIDIA's own types, such as shared memory, have a size but need not take up room in the
    // file.
    if (header.sh_type != SHT_PROGBITS && !section.name.starts_with(".nv.info")) continue;
    if (header.sh_offset > size() || header.sh_size > size() - header.sh_offset) {
      fail(ErrorKind::BadInput, "the cubin is damaged: section {} ends past the end of the file", index);
    }
    section.content = std::string_view(bytes_).substr(header.sh_offset, header.sh_size);
    section.is_code = section.name.starts_with(".text");
  }
  if (symbol_table) read_symbols(*symbol_table);
}

void ElfImage::read_symbols(std::uint32_t table) {
  Elf_Scn* const section = elf_getscn(elf_.get(), table);
  Elf_Data* const data = checked(elf_getdata(section, nullptr));
  const std::size_t names = header_of(elf_.get(), table).sh_link;
  // A library with over 65,279 sections keeps the symbols' section numbers in a second table.
  Elf_Data* wide_numbers = nullptr;
  if (const auto wide = find_section(".symtab_shndx"))
    wide_numbers = elf_getdata(elf_getscn(elf_.get(), *wide), nullptr);

  GElf_Sym entry;
  Elf32_Word wide_number = 0;
  for (int index = 0; gelf_getsymshndx(data, wide_numbers, index, &entry, &wide_number) != nullptr; ++index) {
    const Symbol& symbol = symbols_.emplace_back(Symbol{
        .name = checked(elf_strptr(elf_.get(), names, entry.st_name)),
        .value = entry.st_value,
        .section = entry.st_shndx == SHN_XINDEX ? wide_number : entry.st_shndx,
        .is_kernel = GELF_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & kEntryPoint) != 0,
    });
    if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || code_symbol(index) == nullptr) continue;
    functions_.emplace(symbol.name, index);

    // Nothing marks a relocated cubin but values too large to be offsets. The lowest is the entry point.
    Section& code = sections_[symbol.section];
    const bool is_address = symbol.value > code.content.size();
    if (is_address && (code.address == 0 || symbol.value < code.address)) code.address = symbol.value;
  }
}

std::optional<std::uint32_t> ElfImage::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  if (found == sections_.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - sections_.begin());
}

const Symbol* ElfImage::code_symbol(std::uint32_t index) const {
  if (index >= symbols_.size()) return nullptr;
  const Symbol& symbol = symbols_[index];
  return symbol.section < sections_.size() && sections_[symbol.section].is_code ? &symbol : nullptr;
}

const Symbol* ElfImage::function(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : &symbols_[found->second];
}

CodeOffset ElfImage::offset_of(const Symbol& symbol) const {
  const std::uint64_t start = sections_[symbol.section].address;
  return {symbol.section, symbol.value >= start ? symbol.value - start : symbol.value};
}

std::vector<Relocation> ElfImage::relocations(std::uint32_t section) const {
  const std::scoped_lock lock(elf_mutex_);
  std::vector<Relocation> found;
  const auto add = [&](const auto& entry, std::optional<std::int64_t> addend) {
    found.push_back({entry.r_offset, static_cast<std::uint32_t>(GELF_R_SYM(entry.r_info)), addend});
  };
  for (auto [table, end] = relocation_tables_.equal_range(section); table != end; ++table) {
    if (header_of(elf_.get(), table->second).sh_size == 0) continue;
    Elf_Data* const data = checked(elf_getdata(elf_getscn(elf_.get(), table->second), nullptr));
    if (data->d_type == ELF_T_RELA) {
      GElf_Rela entry;
      for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) add(entry, entry.r_addend);
    } else {
      GElf_Rel entry;
      for (int index = 0; gelf_getrel(data, index, &entry) != nullptr; ++index) add(entry, std::nullopt);
    }
    if (found.size() > size()) fail(ErrorKind::BadInput, "the cubin is damaged: its relocations overlap");
  }
  std::ranges::sort(found, {}, &Relocation::offset);
  return found;
}

}  // namespace profdb::cubin
