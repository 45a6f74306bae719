// Which reader a file needs.

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"
#include "ingest/console/launches.h"
#include "ingest/csv/launches.h"
#include "ingest/digest_stream.h"
#include "ingest/gui_csv/launches.h"
#include "ingest/ncu/ncu_reader.h"
#include "ingest/nsys/reader.h"
#include "ingest/nsys_report.h"
#include "ingest/other_formats.h"
#include "ingest/printed/lines.h"
#include "ingest/printed/profiler_messages.h"
#include "ingest/printed/reader.h"
#include "ingest/pytorch/reader.h"
#include "ingest/pytorch/trace_file.h"
#include "ingest/reader.h"

namespace profdb::ingest {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSqliteMagic = "SQLite format 3";
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::size_t kMagicBytes = 32;
/// Folders can hold large files that are not ours, so only this much of a text is searched.
constexpr std::size_t kSearchedBytes = std::size_t{4} << 20;

struct Layout {
  std::string_view format;
  bool (*is_its_line)(std::string_view);
  OpenLaunches open;
};

/// The first also says what is wrong with a text that is none of them.
constexpr auto kLayouts = std::to_array<Layout>({
    {"ncu-csv", csv::begins_table, csv::open_launches},
    {"ncu-gui-csv", gui_csv::names_kernels, gui_csv::open_launches},
    {"ncu-console", console::begins_launch, console::open_launches},
});

std::string first_bytes(std::istream& input, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(rewound(input).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

const Layout* find_layout(std::istream& input) {
  for (LineReader lines(rewound(input)); const std::optional<std::string_view> line = lines.next();) {
    for (const Layout& layout : kLayouts) {
      if (layout.is_its_line(*line)) return &layout;
    }
  }
  return nullptr;
}

const Layout* find_layout(const std::string& text) {
  std::istringstream input(text);
  return find_layout(input);
}

bool has_profiler_message(std::string_view text) {
  std::istringstream input{std::string(text)};
  for (LineReader lines(input); const std::optional<std::string_view> line = lines.next();) {
    if (is_profiler_message(*line)) return true;
  }
  return false;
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
  return copy;
}

std::unique_ptr<Reader> open_pipe(std::istream& pipe, const IngestOptions& options) {
  std::unique_ptr<std::istream> copy = spool(pipe);
  const std::string start = first_bytes(*copy, kSearchedBytes);
  if (start.starts_with("NVR") || start.starts_with(kSqliteMagic) || is_nsys_report({}, start) ||
      pytorch::is_trace_text(start)) {
    fail(ErrorKind::BadInput,
         "only CSV and ncu's console output can be read from a pipe; name the file instead");
  }
  return open_text(std::move(copy), options);
}

bool is_one_of(std::string_view extension, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, extension) != extensions.end();
}

FolderEntry passed_over(const OtherFormat* format) {
  return {.passed_over = format != nullptr ? format->name : ""};
}

/// Throws where the gzip data is damaged.
std::string first_unpacked_bytes(const fs::path& path) {
  return std::string(pytorch::TraceFile(path).ahead());
}

FolderEntry examine_gzip(const fs::path& path) {
  try {
    const std::string start = first_unpacked_bytes(path);
    return pytorch::is_trace_text(start) ? FolderEntry{true} : passed_over(other_format_of_text(start));
  } catch (const Error&) {
    return {to_lower(path.stem().extension().string()) == ".json"};  // Reading it will say what is wrong.
  }
}

}  // namespace

std::unique_ptr<Reader> open_text(std::unique_ptr<std::istream> input, const IngestOptions& options) {
  const std::string start = first_bytes(*input, kSearchedBytes);
  const Layout* layout = find_layout(start);
  if (layout == nullptr) {
    if (const OtherFormat* other = other_format_of_bytes(start)) other->refuse();
    if (const OtherFormat* other = other_format_of_text(start)) other->refuse();
    layout = find_layout(*input);
  }
  if (layout == nullptr) layout = &kLayouts.front();
  return make_printed_reader(layout->format, layout->open, std::move(input), options);
}

std::unique_ptr<Reader> open_reader(const fs::path& path, const IngestOptions& options) {
  if (path == "-") return open_pipe(std::cin, options);
  if (!exists(path)) fail(ErrorKind::NotFound, "no such file or folder");
  if (!is_regular_file(path) && !is_fifo(path)) fail(ErrorKind::BadInput, "not a regular file");
  auto input = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*input) fail(ErrorKind::BadInput, "{}", std::strerror(errno));
  if (is_fifo(path)) return open_pipe(*input, options);

  const std::string start = first_bytes(*input, kMagicBytes);
  if (start.empty()) fail(ErrorKind::BadInput, "the file is empty");
  if (ncu::is_report(path)) return ncu::open_report(path, options.partial);
  if (start.starts_with(kSqliteMagic)) {
    if (const OtherFormat* other = other_format_of_database(path)) other->refuse();
    return nsys::make_reader(path);
  }
  if (is_nsys_report(path, start)) return open_nsys_report(path);
  if (pytorch::is_trace(path)) return pytorch::make_reader(path, options.partial);
  if (start.starts_with(kGzipMagic)) {
    const std::string unpacked = first_unpacked_bytes(path);
    if (const OtherFormat* other = other_format_of_bytes(unpacked)) other->refuse();
    if (const OtherFormat* other = other_format_of_text(unpacked)) other->refuse();
  }
  // The reader of reports says best what is wrong with one that has lost its first bytes.
  if (ncu::has_report_extension(path) && find_layout(first_bytes(*input, kSearchedBytes)) == nullptr) {
    return ncu::open_report(path, options.partial);
  }
  return open_text(std::move(input), options);
}

FolderEntry examine(const fs::path& path) {
  // macOS leaves "._NAME" beside each file that it copies to a foreign disk.
  if (path.filename().string().starts_with("._")) return {};
  if (ncu::has_report_extension(path) || ncu::is_report(path)) return {true};

  std::ifstream input(path, std::ios::binary);
  const std::string start = first_bytes(input, kMagicBytes);
  if (start.starts_with(kSqliteMagic)) {
    const OtherFormat* other = other_format_of_database(path);
    return other != nullptr ? passed_over(other) : FolderEntry{nsys::may_be_export(path)};
  }
  if (is_nsys_report(path, start)) return {true};

  const std::string extension = to_lower(path.extension().string());
  if (extension == ".gz") return examine_gzip(path);
  if (extension == ".json" && pytorch::is_trace(path)) return {true};
  if (!is_one_of(extension, {".csv", ".tsv", ".txt", ".log", ".out", ".json", ".md"})) return {};
  const std::string text = first_bytes(input, kSearchedBytes);
  // Notes and web pages quote the profiler's output, often of runs that are in the folder too.
  if (is_one_of(extension, {".json", ".md"})) return passed_over(other_format_of_text(text));
  if (find_layout(text) != nullptr) return {true};
  // A .csv with only the profiler's messages is a failed capture. A log of them is just a log.
  if (extension == ".csv" && has_profiler_message(text)) return {true};
  return passed_over(other_format_of_text(text));
}

}  // namespace profdb::ingest
