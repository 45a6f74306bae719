#include "ingest/printed/lines.h"

#include <csv.h>

#include <algorithm>
#include <istream>
#include <new>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "base/utf8.h"

namespace profdb::ingest {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} << 10;

}  // namespace

bool LineReader::refill() {
  buffer_.resize(kChunkBytes);
  input_.read(buffer_.data(), kChunkBytes);
  if (input_.bad()) fail(ErrorKind::BadInput, "reading failed after line {}", number_);
  buffer_.resize(input_.gcount());
  position_ = 0;
  bytes_read_ += buffer_.size();
  return !buffer_.empty();
}

std::optional<std::string_view> LineReader::next() {
  line_.clear();
  bool ended = false;
  while (!ended && (position_ < buffer_.size() || refill())) {
    if (std::exchange(after_carriage_return_, false) && buffer_[position_] == '\n') {
      ++position_;
      continue;
    }
    const auto begin = buffer_.begin() + static_cast<std::ptrdiff_t>(position_);
    const auto end = std::find_if(begin, buffer_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line_.append(begin, end);
    ended = end != buffer_.end();
    after_carriage_return_ = ended && *end == '\r';
    position_ = end - buffer_.begin() + (ended ? 1 : 0);
    if (line_.size() > kMaxRowBytes) {
      fail(ErrorKind::BadInput, "line {} is longer than the limit of {} MiB", number_ + 1,
           kMaxRowBytes >> 20);
    }
  }
  if (!ended && line_.empty()) return std::nullopt;
  ++number_;
  // Files that were joined with `cat` have a mark where each began.
  return without_byte_order_mark(line_);
}

void CellSplitter::Free::operator()(csv_parser* parser) const {
  csv_free(parser);
  delete parser;
}

CellSplitter::CellSplitter() : parser_(new csv_parser{}) {
  csv_init(parser_.get(), CSV_REPALL_NL);
  csv_set_blk_size(parser_.get(), kChunkBytes);
}

void CellSplitter::start(std::string_view line, char separator) {
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  csv_set_delim(parser_.get(), separator);
  cells_.clear();
  continue_with(line);
}

void CellSplitter::continue_with(std::string_view line) {
  const auto on_cell = [](void* text, std::size_t size, void* self) {
    auto& cells = static_cast<CellSplitter*>(self)->cells_;
    if (cells.size() < kMaxCells) cells.emplace_back(trim({static_cast<const char*>(text), size}));
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<CellSplitter*>(self)->open_ = false; };

  open_ = true;
  for (const std::string_view piece : {line, std::string_view("\n")}) {
    // Outside its strict mode, libcsv fails only for want of memory.
    if (csv_parse(parser_.get(), piece.data(), piece.size(), on_cell, on_row, this) != piece.size()) {
      throw std::bad_alloc();
    }
  }
}

void require_utf8(std::string_view text, std::size_t line) {
  if (!is_utf8(text)) fail(ErrorKind::BadInput, "line {} is not UTF-8; save the file as UTF-8", line);
}

}  // namespace profdb::ingest
