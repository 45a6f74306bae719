#include "gpu/cubin/line_table.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/cubin/address_map.h"
#include "gpu/cubin/byte_reader.h"

namespace profdb::cubin {
namespace {

// Files share directories, so a small table could otherwise spell out gigabytes of paths.
constexpr std::size_t kMaxPathBytes = std::size_t{256} << 20;

// DWARF 4, section 6.2.5. The opcodes left out set things that profdb does not use, such as the column.
enum StandardOpcode : std::uint8_t {
  kExtended = 0,
  kCopy = 1,
  kAdvancePc = 2,
  kAdvanceLine = 3,
  kSetFile = 4,
  kConstAddPc = 8,
  kFixedAdvancePc = 9,
};
enum ExtendedOpcode : std::uint8_t {
  kEndSequence = 1,
  kSetAddress = 2,
  kDefineFile = 3,
  kInlinedCall = 0x90
};

struct UnitHeader {
  std::uint8_t instruction_length = 1;
  std::int8_t line_base = 0;
  std::uint8_t line_range = 1;
  std::uint8_t opcode_base = 1;
  std::vector<std::uint8_t> operand_counts;  // by opcode
  std::vector<std::string_view> directories;
  std::size_t first_file = 0;  // of the table's files, the one that this unit calls 1
};

/// A line table's file as Nsight Compute spells it, which is also how a report names its imported files:
/// ("C:\\src\\lib", "..\\k.cu") is "C:/src/k.cu". Only the text counts, as the files are on another machine.
std::string source_path(std::string_view directory, std::string_view name) {
  // The directory goes first even where the name is absolute.
  std::string path(directory);
  if (!path.empty()) path += '/';
  path += name;
  std::ranges::replace(path, '\\', '/');
  return std::filesystem::path(path).lexically_normal().string();
}

}  // namespace

/// Runs the line programs of a section, one for each compilation unit.
class LineTable::Decoder {
 public:
  Decoder(LineTable& table, const ElfImage& image, std::uint32_t section)
      : table_(table), image_(image), addresses_(image), relocations_(image.relocations(section)) {}

  void decode_unit(ByteReader unit) {
    const std::uint64_t version = unit.fixed(2);
    if (version < 2 || version > 4) {
      fail(ErrorKind::BadInput, "the cubin has a line table of DWARF version {}; profdb reads 2 to 4",
           version);
    }
    // ptxas ends the header with fields of its own, so the program starts where the length says.
    read_header(unit.part(unit.fixed(4)), version);
    state_ = {};
    while (!unit.done()) step(unit);
  }

 private:
  struct State {
    std::optional<std::uint32_t> section;  // none: the linker dropped this function
    std::uint64_t offset = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    std::uint64_t caller = 0;  // from 1 in `own_lines`; 0 outside inlined code
    std::vector<Row> rows;
    std::vector<Line> own_lines;  // of every row of the program, also of those that `rows` leaves out
  };

  void read_header(ByteReader in, std::uint64_t version) {
    header_ = {};
    header_.instruction_length = in.byte();
    if (version >= 4) in.byte();  // maximum_operations_per_instruction
    in.byte();                    // default_is_stmt
    header_.line_base = static_cast<std::int8_t>(in.byte());
    header_.line_range = in.byte();
    header_.opcode_base = in.byte();
    if (header_.line_range == 0)
      fail(ErrorKind::BadInput, "the cubin is damaged: a line table has no line range");
    header_.operand_counts.resize(header_.opcode_base);
    for (std::size_t opcode = 1; opcode < header_.opcode_base; ++opcode)
      header_.operand_counts[opcode] = in.byte();

    for (auto name = in.c_string(); !name.empty(); name = in.c_string()) header_.directories.push_back(name);
    header_.first_file = table_.files_.size();
    for (auto name = in.c_string(); !name.empty(); name = in.c_string()) add_file(name, in);
  }

  void add_file(std::string_view name, ByteReader& in) {
    const std::uint64_t number = in.uleb128();
    in.uleb128();  // modification time
    in.uleb128();  // size
    const bool has_directory = number >= 1 && number <= header_.directories.size();
    const std::string_view directory = has_directory ? header_.directories[number - 1] : "";
    path_bytes_ += directory.size() + name.size();
    if (path_bytes_ > kMaxPathBytes)
      fail(ErrorKind::BadInput, "the cubin is damaged: its paths are too long");
    table_.files_.push_back(source_path(directory, name));
  }

  void step(ByteReader& in) {
    const std::uint8_t opcode = in.byte();
    if (opcode == kExtended) {
      extended_step(in.part(in.uleb128()));
    } else if (opcode < header_.opcode_base) {
      standard_step(opcode, in);
    } else {
      const int both = opcode - header_.opcode_base;
      advance(both / header_.line_range);
      state_.line += static_cast<std::uint64_t>(header_.line_base + both % header_.line_range);
      add_row();
    }
  }

  void standard_step(std::uint8_t opcode, ByteReader& in) {
    switch (opcode) {
      case kCopy:
        add_row();
        break;
      case kAdvancePc:
        advance(in.uleb128());
        break;
      case kAdvanceLine:
        state_.line += static_cast<std::uint64_t>(in.sleb128());
        break;
      case kSetFile:
        state_.file = in.uleb128();
        break;
      case kConstAddPc:
        advance((255 - header_.opcode_base) / header_.line_range);
        break;
      case kFixedAdvancePc:
        state_.offset += in.fixed(2);
        break;
      default:
        for (int operand = 0; operand < header_.operand_counts[opcode]; ++operand) in.uleb128();
    }
  }

  void extended_step(ByteReader in) {
    switch (in.byte()) {
      case kEndSequence:
        end_sequence();
        state_ = {};
        break;
      case kSetAddress:
        set_address(in);
        break;
      case kDefineFile:
        add_file(in.c_string(), in);
        break;
      case kInlinedCall:  // ptxas's own
        state_.caller = in.done() ? 0 : in.uleb128();
        break;
      default:
        break;
    }
  }

  void advance(std::uint64_t instructions) { state_.offset += instructions * header_.instruction_length; }

  void set_address(ByteReader operand) {
    const std::size_t position = operand.offset();
    const std::optional<CodeOffset> code = resolve(position, operand.fixed(operand.remaining()));
    if (!code || code->section != state_.section || code->offset < state_.offset) end_sequence();
    state_.section = code ? std::optional(code->section) : std::nullopt;
    state_.offset = code ? code->offset : 0;
  }

  /// What the address stored at `position` stands for.
  std::optional<CodeOffset> resolve(std::size_t position, std::uint64_t stored) const {
    if (const auto already_relocated = addresses_.find(stored)) return already_relocated;
    const auto relocation = std::ranges::lower_bound(relocations_, position, {}, &Relocation::offset);
    if (relocation == relocations_.end() || relocation->offset != position) return std::nullopt;
    const Symbol* symbol = image_.code_symbol(relocation->symbol);
    if (symbol == nullptr) return std::nullopt;
    CodeOffset code = image_.offset_of(*symbol);
    code.offset += relocation->addend ? static_cast<std::uint64_t>(*relocation->addend) : stored;
    return code;
  }

  void add_row() {
    const bool has_file = state_.file >= 1 && state_.file <= table_.files_.size() - header_.first_file;
    const auto file = static_cast<std::uint32_t>(has_file ? header_.first_file + state_.file - 1 : 0);
    const Line line{file, static_cast<std::uint32_t>(state_.line)};
    const bool is_of_library = state_.caller >= 1 && state_.caller <= state_.own_lines.size() &&
                               contains(table_.files_[file], "/include/");
    const Line own = is_of_library ? state_.own_lines[state_.caller - 1] : line;
    state_.own_lines.push_back(own);
    // Inlined code has several rows at one address. Nsight Compute shows the first.
    if (state_.rows.empty() || state_.offset > state_.rows.back().offset)
      state_.rows.push_back({state_.offset, line});
    state_.rows.back().own = own;
  }

  void end_sequence() {
    std::vector<Row> rows = std::exchange(state_.rows, {});
    if (!state_.section || rows.empty() || state_.offset <= rows.front().offset) return;
    const CodeOffset start{*state_.section, rows.front().offset};
    table_.sequences_.push_back({start, state_.offset, std::move(rows)});
  }

  LineTable& table_;
  const ElfImage& image_;
  const AddressMap addresses_;
  const std::vector<Relocation> relocations_;
  std::size_t path_bytes_ = 0;
  UnitHeader header_;
  State state_;
};

LineTable::LineTable(const ElfImage& image, std::string_view section_name) {
  const std::optional<std::uint32_t> section = image.find_section(section_name);
  if (!section) return;
  Decoder decoder(*this, image, *section);
  for (ByteReader in(image.sections()[*section].content); !in.done();) {
    const ByteReader unit = in.part(in.fixed(4));
    if (!unit.done()) decoder.decode_unit(unit);
  }

  // A linked cubin keeps the lines of every unit's copy of a template, all pointing at the one that survived.
  std::ranges::stable_sort(sequences_, {}, &Sequence::start);
  const auto copies = std::ranges::unique(sequences_, {}, &Sequence::start);
  sequences_.erase(copies.begin(), copies.end());
}

const LineTable::Row* LineTable::row_at(CodeOffset code) const {
  const auto next = std::ranges::upper_bound(sequences_, code, {}, &Sequence::start);
  if (next == sequences_.begin()) return nullptr;
  const Sequence& sequence = *std::prev(next);
  if (sequence.start.section != code.section || code.offset >= sequence.end) return nullptr;
  return &*std::prev(std::ranges::upper_bound(sequence.rows, code.offset, {}, &Row::offset));
}

std::optional<LineTable::Line> LineTable::find(CodeOffset code) const {
  const Row* row = row_at(code);
  return row != nullptr ? std::optional(row->line) : std::nullopt;
}

std::optional<LineTable::Line> LineTable::find_own(CodeOffset code) const {
  const Row* row = row_at(code);
  return row != nullptr ? std::optional(row->own) : std::nullopt;
}

}  // namespace profdb::cubin
