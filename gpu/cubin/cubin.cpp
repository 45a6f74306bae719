#include "gpu/cubin/cubin.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <exception>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "base/digest.h"
#include "base/fail.h"
#include "base/text.h"
#include "gpu/cubin/address_map.h"
#include "gpu/cubin/disassembly.h"
#include "gpu/cubin/elf_image.h"
#include "gpu/cubin/line_table.h"

namespace profdb::cubin {
namespace {

constexpr std::size_t kInstructionSize = 16;
// A linked cubin has one such section for each unit, with a suffix, and its line table names them as files.
constexpr std::string_view kPtxSection = ".nv_debug_ptx_txt";

/// A value that the first caller constructs. A failure is kept too, so a damaged table is decoded only once.
template <class T>
class Lazy {
 public:
  template <class... Args>
  const T& get(const Args&... args) {
    std::call_once(once_, [&] {
      try {
        value_.emplace(args...);
      } catch (...) {
        failure_ = std::current_exception();
      }
    });
    if (failure_) std::rethrow_exception(failure_);
    return *value_;
  }

 private:
  std::once_flag once_;
  std::optional<T> value_;
  std::exception_ptr failure_;
};

/// The PTX line behind each instruction. Points into the image.
class PtxTable {
 public:
  explicit PtxTable(const ElfImage& image) : lines_(image, ".nv_debug_line_sass") {
    std::size_t total = 0;
    for (const Section& section : image.sections()) {
      if (!section.name.starts_with(kPtxSection)) continue;
      total += section.content.size();
      if (total > image.size())
        fail(ErrorKind::BadInput, "the cubin is damaged: its sections of PTX overlap");
      texts_.emplace(section.name, split(section.content, '\0'));
    }
  }

  /// Empty where the cubin does not say.
  std::string_view find(CodeOffset code) const {
    const auto line = lines_.find(code);
    if (!line) return {};
    const std::string_view file = lines_.files()[line->file];
    const auto text = texts_.find(file.empty() ? kPtxSection : file);
    if (text == texts_.end() || line->number == 0 || line->number > text->second.size()) return {};
    return text->second[line->number - 1];
  }

 private:
  LineTable lines_;
  std::map<std::string_view, std::vector<std::string_view>> texts_;  // the lines of each section of PTX
};

/// PTX begins with `.version 8.5`, then `.target sm_86, debug`. A cubin ends each line with a zero byte.
bool targets_debugger(std::string_view ptx) {
  const std::size_t start = ptx.find(".target sm_");
  if (start == std::string_view::npos) return false;
  ptx.remove_prefix(start);
  return contains(ptx.substr(0, ptx.find_first_of(std::string_view("\0\n/", 3))), "debug");
}

void notice_once(const std::string& problem) {
  static std::mutex mutex;
  static std::set<std::string> told;
  const std::scoped_lock lock(mutex);
  if (told.insert(problem).second) fmt::print(stderr, "profdb: SASS is not available: {}.\n", problem);
}

bool shows_debug_build(const Section& section) {
  // Which register holds which variable. Line tables and `.debug_info` also come with optimized code.
  if (section.name.starts_with(".nv_debug_info_reg_")) return true;
  if (section.name.starts_with(kPtxSection)) return targets_debugger(section.content);
  // Newer compilers note their options, which remain when debug information is left out. A linker's -g says
  // nothing about the code.
  return section.name == ".note.nv.tkinfo" && contains(section.content, " -g ") &&
         !contains(section.content, "nvlink");
}

}  // namespace

struct Cubin::Impl {
  explicit Impl(std::string bytes) : image(std::move(bytes)) {}

  const ElfImage image;
  Lazy<LineTable> source_lines;
  Lazy<PtxTable> ptx;
  Lazy<Disassembly> sass;
};

Cubin::Cubin(std::string image) : impl_(std::make_unique<Impl>(std::move(image))) {}

Cubin::~Cubin() = default;

std::size_t Cubin::size() const { return impl_->image.size(); }

const ElfImage& Cubin::image() const { return impl_->image; }

bool Cubin::is_debug_build() const { return std::ranges::any_of(impl_->image.sections(), shows_debug_build); }

std::optional<std::int64_t> Cubin::code_hash(std::string_view mangled_name) const {
  const ElfImage& image = impl_->image;
  const Symbol* function = image.function(mangled_name);
  if (function == nullptr) return std::nullopt;

  // In a relocated cubin, the instructions that the driver patched differ from process to process.
  std::string code(image.sections()[function->section].content);
  for (const Relocation& relocation : image.relocations(function->section)) {
    const std::uint64_t start = relocation.offset - relocation.offset % kInstructionSize;
    if (start < code.size()) std::fill_n(&code[start], std::min(kInstructionSize, code.size() - start), '\0');
  }
  std::int64_t hash = 0;
  std::memcpy(&hash, digest_of(code).bytes.data(), sizeof hash);
  return hash;
}

LoadedModule::LoadedModule(std::shared_ptr<Cubin> cubin, std::span<const Placement> placements)
    : cubin_(std::move(cubin)), addresses_(std::make_shared<AddressMap>(cubin_->impl_->image, placements)) {}

LoadedModule::LoadedModule(std::shared_ptr<Cubin> cubin, std::string_view mangled_name)
    : cubin_(std::move(cubin)),
      addresses_(std::make_shared<AddressMap>(cubin_->impl_->image, mangled_name)) {}

std::optional<SourceLine> LoadedModule::source_line(std::uint64_t pc) const {
  const auto code = addresses_->find(pc);
  if (!code) return std::nullopt;
  const LineTable& table = cubin_->impl_->source_lines.get(cubin_->impl_->image, ".debug_line");
  const auto line = table.find(*code);
  if (!line || line->file == 0) return std::nullopt;
  return SourceLine{table.files()[line->file], line->number};
}

std::string LoadedModule::ptx(std::uint64_t pc) const {
  const auto code = addresses_->find(pc);
  if (!code) return {};
  return std::string(cubin_->impl_->ptx.get(cubin_->impl_->image).find(*code));
}

std::string LoadedModule::sass(std::uint64_t pc, std::uint32_t sm_version) const {
  const auto code = addresses_->find(pc);
  if (!code) return {};
  const Disassembly& listing =
      cubin_->impl_->sass.get(cubin_->impl_->image, sm_version, Disassembly::Cache::Use);
  if (!listing.problem().empty()) notice_once(listing.problem());
  return listing.instruction(*code, pc);
}

}  // namespace profdb::cubin
