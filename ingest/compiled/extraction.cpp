#include "ingest/compiled/extraction.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "base/digest.h"
#include "base/fail.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/text.h"

namespace profdb::ingest::compiled {
namespace {

namespace fs = std::filesystem;

/// What the compiler puts before the GPU code of each source file. Version 1 follows it.
constexpr std::string_view kFatbinMagic = "\x50\xed\x55\xba";

Elf64_Ehdr elf_header_of(std::string_view bytes) {
  Elf64_Ehdr header{};
  if (bytes.starts_with(ELFMAG) && bytes.size() >= sizeof header)
    std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

/// Of the first of several that follow each other. Its tables of sections and segments come last.
std::size_t size_of_first_cubin(std::string_view bytes) {
  const Elf64_Ehdr header = elf_header_of(bytes);
  return std::min(bytes.find(ELFMAG, std::max<std::size_t>({header.e_shoff, header.e_phoff, 1})),
                  bytes.size());
}

}  // namespace

bool is_cubin(const Input& input) {
  return elf_header_of(input.first_bytes(sizeof(Elf64_Ehdr))).e_machine == EM_CUDA;
}

bool is_binary(const Input& input) {
  return input.starts_with(ELFMAG) || input.starts_with("!<arch>\n") || input.starts_with(kFatbinMagic);
}

bool has_gpu_code(const Input& input) {
  constexpr std::size_t kChunk = std::size_t{1} << 20;
  if (is_cubin(input)) return true;
  std::string bytes;
  for (std::istream& stream = input.rewound(); stream;) {
    const std::size_t kept = std::min(bytes.size(), kFatbinMagic.size());
    bytes.erase(0, bytes.size() - kept).resize(kept + kChunk);
    bytes.resize(kept + stream.read(&bytes[kept], kChunk).gcount());
    for (std::size_t at = 0; (at = bytes.find(kFatbinMagic, at)) != std::string::npos;) {
      at += kFatbinMagic.size();
      if (bytes[at] == 1) return true;
    }
  }
  return false;
}

Extraction::Extraction(const fs::path& file)
    : file_(absolute(file)), folder_(fs::temp_directory_path() / ("profdb-" + random_digest().hex())) {
  create_directory(folder_.path());
  fs::permissions(folder_.path(), fs::perms::owner_all);
  // Its lines are "Extracting ELF file    1: gemm.sm_80.cubin".
  const std::string listing = cuobjdump(R"(exec cuobjdump -xelf "$2" "$3")", "all");
  std::map<std::string, std::size_t> counts;
  for (const std::string_view line : split(listing, '\n')) {
    if (!line.starts_with("Extracting ELF file")) continue;
    const std::string name = fs::path(trim(line.substr(line.find(':') + 1))).filename();
    if (++counts[name] == 1) names_.push_back(name);
  }
  if (names_.empty()) {
    fail(ErrorKind::BadInput,
         "it has PTX, but no machine code; compile it for a real architecture, as with `nvcc -arch=sm_80`");
  }
  for (const auto& [name, count] : counts) {
    if (count > 1) extract_namesakes(name);
  }
}

std::string Extraction::cuobjdump(const std::string& script, const std::string& selection) const {
  constexpr int kCommandNotFound = 127;
  // It writes into the current folder, and a library must not change that of its program.
  ProcessResult result =
      run_process({"sh", "-c", R"(cd "$1" && )" + script, "sh", folder_.path(), selection, file_},
                  {.time_limit = std::chrono::hours(1)});
  if (result.outcome == ProcessResult::Outcome::Exited && result.code == kCommandNotFound) {
    fail(ErrorKind::BadInput,
         "reading it needs cuobjdump on PATH. That comes with the CUDA toolkit, or with `conda install -c "
         "conda-forge "
         "cuda-cuobjdump`, and needs no GPU");
  }
  if (!result.succeeded()) fail(ErrorKind::BadInput, "cuobjdump {}", result.describe());
  return std::move(result.output);
}

/// A cubin with line tables is named after its source file, so those of a/kernel.cu and b/kernel.cu overwrite
/// each other. Through a pipe, they follow each other.
void Extraction::extract_namesakes(const std::string& name) {
  const fs::path path = folder_.path() / name;
  remove(path);
  fs::create_symlink("/dev/fd/3", path);
  const std::string cubins = cuobjdump(R"(cuobjdump -xelf "$2" "$3" 3>&1 >/dev/null | cat)", name);
  remove(path);
  auto place = names_.erase(std::ranges::find(names_, name));
  for (std::string_view rest = cubins; !rest.empty(); ++place) {
    place = names_.insert(place, fmt::format("{}.{}", name, rest.size()));
    const std::size_t size = size_of_first_cubin(rest);
    write_file(folder_.path() / *place, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  if (cubins.empty())
    fail(ErrorKind::BadInput, "cuobjdump cannot extract the cubins that are all called {}", name);
}

std::optional<std::string> Extraction::next() {
  if (next_ == names_.size()) return std::nullopt;
  return read_file(folder_.path() / names_[next_++]);
}

}  // namespace profdb::ingest::compiled
