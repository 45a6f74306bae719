// Which reader a file needs.

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/csv/reader.h"
#include "ingest/ncu/ncu_reader.h"
#include "ingest/nsys/reader.h"
#include "ingest/reader.h"

namespace profdb::ingest {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSqliteMagic = "SQLite format 3";
constexpr std::string_view kNsysReportMagic = "NVIDIA Tegra Profiler Report";

std::string first_bytes(std::istream& input) {
  std::string bytes(kNsysReportMagic.size(), '\0');
  bytes.resize(input.read(bytes.data(), std::ssize(bytes)).gcount());
  input.clear();
  input.seekg(0);
  return bytes;
}

bool is_nsys_report(const fs::path& path, std::string_view start) {
  const std::string extension = to_lower(path.extension().string());
  return start == kNsysReportMagic || extension == ".nsys-rep" || extension == ".qdrep";
}

std::string quoted_for_shell(const fs::path& path) {
  std::string quoted = "'";
  for (const char c : path.string()) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

/// Readers make two passes, which a pipe does not allow. The copy is a file that has no name.
std::unique_ptr<std::istream> spool(std::istream& pipe) {
  const fs::path path = fs::temp_directory_path() / ("profdb-" + random_digest().hex());
  auto copy =
      std::make_unique<std::fstream>(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  fs::remove(path);
  std::string chunk(std::size_t{64} << 10, '\0');
  while (*copy && pipe.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    copy->write(chunk.data(), pipe.gcount());
  if (!copy->flush()) {
    fail(ErrorKind::Storage, "it cannot be copied to {}; set TMPDIR to a folder with room",
         path.parent_path().string());
  }
  copy->seekg(0);
  return copy;
}

std::unique_ptr<Reader> open_pipe(std::istream& pipe, const IngestOptions& options) {
  std::unique_ptr<std::istream> copy = spool(pipe);
  const std::string start = first_bytes(*copy);
  if (start.starts_with("NVR") || start.starts_with(kSqliteMagic) || start == kNsysReportMagic) {
    fail(ErrorKind::BadInput, "only CSV can be read from a pipe; name the file instead");
  }
  return csv::make_reader(std::move(copy), options);
}

}  // namespace

std::unique_ptr<Reader> open_reader(const fs::path& path, const IngestOptions& options) {
  if (path == "-") return open_pipe(std::cin, options);
  if (!exists(path)) fail(ErrorKind::NotFound, "no such file or folder");
  if (!is_regular_file(path) && !is_fifo(path)) fail(ErrorKind::BadInput, "not a regular file");
  auto input = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*input) fail(ErrorKind::BadInput, "{}", std::strerror(errno));
  if (is_fifo(path)) return open_pipe(*input, options);

  const std::string start = first_bytes(*input);
  if (start.empty()) fail(ErrorKind::BadInput, "the file is empty");
  if (ncu::is_report(path)) return ncu::open_report(path, options.partial);
  if (start.starts_with(kSqliteMagic)) return nsys::make_reader(path);
  if (is_nsys_report(path, start)) {
    fail(ErrorKind::BadInput,
         "only Nsight Systems can read its own format. Ingest the file that this writes: "
         "nsys export --type sqlite --include-json true {}",
         quoted_for_shell(path));
  }
  // The reader of reports says best what is wrong with one that has lost its first bytes.
  if (ncu::has_report_extension(path) && !csv::has_table(*input))
    return ncu::open_report(path, options.partial);
  return csv::make_reader(std::move(input), options);
}

bool is_input_file(const fs::path& path) {
  // macOS leaves "._NAME" beside each file that it copies to a foreign disk.
  if (path.filename().string().starts_with("._")) return false;
  if (ncu::has_report_extension(path) || ncu::is_report(path)) return true;

  std::ifstream input(path, std::ios::binary);
  const std::string start = first_bytes(input);
  if (start.starts_with(kSqliteMagic)) return nsys::may_be_export(path);
  // One that has not been exported is refused rather than lost without a word.
  if (is_nsys_report(path, start)) return !exists(fs::path(path).replace_extension(".sqlite"));
  return csv::is_profiler_output(input, to_lower(path.extension().string()));
}

}  // namespace profdb::ingest
