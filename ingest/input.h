#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>

#include "db/store/writer/records.h"

namespace profdb::ingest {

/// A temporary file that has no name. Its stream fails if it cannot be made.
std::unique_ptr<std::fstream> nameless_file();
/// Throws if anything could not be written. `what` says what that was for: "copied to".
void flush_nameless_file(std::fstream& file, std::string_view what);

/// A file, or the content of a pipe.
struct Input {
  /// Folders can hold large files that are not ours, so only this much of a text is searched.
  static constexpr std::size_t kSearchedBytes = std::size_t{4} << 20;

  /// The path "-" is standard input. Throws where there is nothing to read.
  static Input named(const std::filesystem::path& file);

  bool is_pipe() const { return path.empty(); }
  /// In lower case, with its dot.
  std::string extension() const;
  std::string first_bytes(std::size_t count = kSearchedBytes) const;
  bool starts_with(std::string_view magic) const { return first_bytes(magic.size()) == magic; }
  bool is_sqlite() const { return starts_with("SQLite format 3"); }
  std::istream& rewound() const;
  /// Sets the report's digest and size.
  void digest_into(db::ReportInfo& info) const;

  std::unique_ptr<std::istream> stream;  ///< It can seek.
  std::filesystem::path path;
  bool is_in_folder = false;  ///< Nobody named it, so it may be anything.
};

}  // namespace profdb::ingest
