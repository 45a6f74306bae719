#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "ingest/csv/header.h"
#include "ingest/printed/launch.h"
#include "ingest/printed/pass.h"

namespace profdb::ingest::csv {

inline constexpr std::string_view kAdviceForMixedTables =
    "If several processes printed at once, give each a file with `ncu --log-file ncu-%p.csv`";

/// Finds the rows of launches among everything else that a profiled program's output holds:
///
///   ==PROF== Connected to process 16145
///   Time = 166.110 seconds.
///   "ID","Process ID",...,"Kernel Name",...,"Metric Name","Metric Unit","Metric Value"
///   "0","16145",...,"sigma_gpp_gpu_34",...,"dram__bytes.sum","byte","565,820,784,000"
///
/// Another header starts another table, as in a log that several runs were appended to.
class TableReader {
 public:
  explicit TableReader(Pass& pass) : pass_(pass) {}

  /// Steps to the next row; false at the end, or at a last row that is cut short, of which cell() then gives
  /// what there is. What the accessors return is valid until then.
  bool next();

  /// Empty if the table or the row lacks the column.
  std::string_view cell(Column column) const;
  void add_values_to(PrintedLaunch& launch) const;
  const Header& header() const { return *header_; }
  std::size_t line() const { return pass_.lines.number(); }
  std::size_t table_count() const { return table_count_; }

  /// After the end of a file that had no rows: why, as far as it tells.
  std::string why_empty() const;

 private:
  bool take_header(std::string_view line);
  bool take_row(std::string_view line);
  void take_other(std::string_view line);
  void split(std::string_view line);
  bool begins_a_row(std::string_view line) const;
  bool is_whole_row();

  Pass& pass_;
  CellSplitter splitter_;
  std::optional<Header> header_;
  std::size_t table_count_ = 0;
  bool has_units_ = false;
  bool has_rows_ = false;
};

}  // namespace profdb::ingest::csv
