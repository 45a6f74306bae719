#pragma once

// From bytes to cells. A profiler's CSV is mixed with whatever the program printed, stray quotes included,
// so the CSV parser is given one line at a time and never the whole file.

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace profdb::ingest {

inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxCells = 65536;
/// The profiler writes commas; spreadsheets write all three.
inline constexpr std::array kSeparators = {',', ';', '\t'};

/// The lines of a stream, whether they end in LF, CRLF or CR, less a byte order mark.
class LineReader {
 public:
  explicit LineReader(std::istream& input) : input_(input) {}

  /// Valid until the next call; empty at the end.
  std::optional<std::string_view> next();
  /// Of the last line, from 1.
  std::size_t number() const { return number_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  bool refill();

  std::istream& input_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::string line_;
  std::size_t number_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool after_carriage_return_ = false;
};

/// Splits rows with libcsv.
class CellSplitter {
 public:
  CellSplitter();

  /// Begins a new row.
  void start(std::string_view line, char separator);
  /// Whether the row so far ends inside quotes. That last cell is not yet in cells().
  bool is_open() const { return open_; }
  void continue_with(std::string_view line);

  /// Trimmed; at most kMaxCells.
  const std::vector<std::string>& cells() const { return cells_; }

 private:
  struct Free {
    void operator()(csv_parser* parser) const;
  };
  std::unique_ptr<csv_parser, Free> parser_;
  std::vector<std::string> cells_;
  bool open_ = false;
};

/// Throws unless the text, which is from this line, is UTF-8.
void require_utf8(std::string_view text, std::size_t line);

}  // namespace profdb::ingest
