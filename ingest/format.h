#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "db/store/writer/records.h"
#include "db/store/writer/stored_modules.h"
#include "ingest/input.h"
#include "profdb/ingest.h"

namespace profdb::ingest {

/// Takes a reader's records, in order.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  /// `progress` is the share of the file read so far. May wait for the writer, and throws once the report is
  /// no longer wanted.
  virtual void add(db::Record record, double progress) = 0;

  /// Compiled code that need not be read again. May wait and throw, like add().
  virtual const db::StoredModules& stored_modules() {
    static const db::StoredModules kNone;
    return kNone;
  }
};

/// One input file. The calls come from one worker thread: scan() and read() for each of its reports. Errors
/// need not name the file: the caller adds its path.
class Reader {
 public:
  virtual ~Reader() = default;

  /// At least one. A file with several is a history, and each is a run.
  virtual std::size_t report_count() const { return 1; }

  /// A first pass: digests the content, and finds what holds for the whole report, apart from its path,
  /// format and traits.
  virtual db::ReportInfo scan() = 0;
  /// A second pass, in bounded memory. If it throws, nothing of the report is stored.
  virtual void read(RecordSink& sink) = 0;
};

/// An input format. Its folder defines `Format input_format()`, and ingest/CMakeLists.txt lists the folder.
/// It has any of three ways to recognise its files. Each is tried with all formats before the next.
struct Format {
  std::string_view name;  ///< For `reports.format`.
  db::Traits traits;
  /// By its first bytes and its path. Such a format cannot be read from a pipe.
  bool (*is_its_file)(const Input&) = nullptr;
  /// For a text among other output: by a line that only it has. The first line of any format decides.
  bool (*is_its_line)(std::string_view) = nullptr;
  /// Whether the file or pipe looks as if it was meant to be of this format. Its reader says what is wrong.
  bool (*is_meant)(const Input&) = nullptr;
  std::unique_ptr<Reader> (*open)(Input, const IngestOptions&) = nullptr;
};

/// For `Format::open`.
template <class FormatReader>
std::unique_ptr<Reader> make_reader(Input input, const IngestOptions& options) {
  return std::make_unique<FormatReader>(std::move(input), options);
}

std::span<const Format> all_formats();

/// Throws for a file that profdb is known not to read.
const Format& format_of(const Input& input);

/// What a file that was found in a folder is. Folders hold other things too.
struct FolderEntry {
  bool is_input = false;
  std::string_view passed_over;  ///< The name of profiler output that profdb does not read, or empty.
};

/// Profiles often lie beside the program that they are of, so compiled code counts only on request.
FolderEntry examine(const std::filesystem::path& path, bool takes_compiled);

}  // namespace profdb::ingest
