#include "ingest/csv/reader.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "ingest/csv/action_builder.h"
#include "ingest/csv/numbers.h"
#include "ingest/csv/table.h"
#include "ingest/digest_stream.h"

namespace profdb::ingest::csv {
namespace {

std::istream& rewound(std::istream& input) {
  input.clear();
  return input.seekg(0);
}

/// Looks only at the start, since folders can hold large files that are not ours.
bool any_early_line(std::istream& input, bool (*test)(std::string_view)) {
  std::string start(kMaxRowBytes / 4, '\0');
  start.resize(rewound(input).read(start.data(), std::ssize(start)).gcount());
  std::istringstream text(std::move(start));
  LineReader lines(text);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (test(*line)) return true;
  }
  return false;
}

/// Tells where the rows of one launch end, and those of the next begin.
class LaunchBoundaries {
 public:
  bool begins_launch(const TableReader& row) {
    if (row.header().is_raw_page()) return true;
    const Key key = key_of(row);
    if (key == current_) return false;
    if (!seen_.insert(key).second) {
      fail(ErrorKind::BadInput, "the rows of launch {} are not together (line {}); sort the table by ID",
           row.cell(Column::Id), row.line());
    }
    current_ = key;
    return true;
  }

  /// Whether the row at which a file breaks off may belong to the launch before it.
  bool continues_launch(const TableReader& row) const {
    return !row.header().is_raw_page() && current_ && std::get<1>(key_of(row)) == std::get<1>(*current_);
  }

 private:
  using Key = std::tuple<std::size_t, std::int64_t, std::int64_t>;

  static Key key_of(const TableReader& row) {
    return {row.table_count(), parse_id(row.cell(Column::Id)).value_or(0),
            parse_id(row.cell(Column::ProcessId)).value_or(0)};
  }

  std::optional<Key> current_;
  std::set<Key> seen_;
};

class CsvReader : public Reader {
 public:
  CsvReader(std::unique_ptr<std::istream> input, const IngestOptions& options)
      : input_(std::move(input)), chosen_mark_(options.decimal_mark), allow_cut_(options.partial) {}

  db::ReportInfo scan() override {
    db::ReportInfo info{.format = "ncu-csv", .rounded = true};
    Diagnostics ignored;
    TableReader table(rewound(*input_), allow_cut_, ignored);
    LaunchBoundaries boundaries;
    DecimalMarkEvidence evidence;
    while (table.next()) {
      if (boundaries.begins_launch(table) && ++launch_count_ == 1) {
        info.host = table.cell(Column::HostName);
        info.unix_time = parse_kernel_time(table.cell(Column::KernelTime));
      }
      for (const auto& [heading, text] : table.measurements()) {
        if (catalog_.meaning_of(heading).content == MetricMeaning::Content::Text) continue;
        evidence.observe(without_instances(text), table.line());
      }
    }
    info.partial = table.was_cut();
    if (info.partial && boundaries.continues_launch(table)) --launch_count_;
    if (launch_count_ == 0) fail(ErrorKind::BadInput, "{}", table.why_empty());
    mark_ = evidence.decide(chosen_mark_);

    std::tie(info.digest, info.bytes) = digest_stream(rewound(*input_));
    size_ = info.bytes;
    return info;
  }

  void read(RecordSink& sink) override {
    Diagnostics diagnostics;
    TableReader table(rewound(*input_), allow_cut_, diagnostics);
    LaunchBoundaries boundaries;
    ActionBuilder builder(catalog_, mark_, diagnostics);
    std::optional<db::Action> action;
    std::size_t started = 0;
    const auto finish_action = [&] {
      if (!action) return;
      sink.add(std::move(*action), static_cast<double>(table.bytes_read()) / static_cast<double>(size_));
      action.reset();
    };

    while (table.next()) {
      if (boundaries.begins_launch(table)) {
        finish_action();
        if (++started > launch_count_) break;
        action = builder.start(table);
      }
      builder.add(*action, table);
    }
    finish_action();
    diagnostics.send_to(sink);
  }

 private:
  std::unique_ptr<std::istream> input_;
  std::optional<DecimalMark> chosen_mark_;
  bool allow_cut_;
  MetricCatalog catalog_;
  DecimalMark mark_ = DecimalMark::Point;
  std::size_t launch_count_ = 0;  ///< Of complete ones.
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Reader> make_reader(std::unique_ptr<std::istream> input, const IngestOptions& options) {
  return std::make_unique<CsvReader>(std::move(input), options);
}

bool has_table(std::istream& input) {
  return any_early_line(input, [](std::string_view line) {
    const std::optional<Header> header = Header::parse(line);
    return header && header->position(Column::Id);
  });
}

bool is_profiler_output(std::istream& input, std::string_view extension) {
  static constexpr auto kExtensions =
      std::to_array<std::string_view>({".csv", ".tsv", ".txt", ".log", ".out"});
  if (std::ranges::find(kExtensions, extension) == kExtensions.end()) return false;
  // A .csv with only the profiler's messages is a failed capture. A log of them is just a log.
  return has_table(input) || (extension == ".csv" && any_early_line(input, is_profiler_message));
}

}  // namespace profdb::ingest::csv
