// What `ncu --csv` prints.

#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "base/fail.h"
#include "ingest/csv/nvtx_cells.h"
#include "ingest/csv/table.h"
#include "ingest/printed/numbers.h"
#include "ingest/printed/reader.h"

namespace profdb::ingest::csv {
namespace {

constexpr auto kLaunchColumns = std::to_array<std::pair<Column, std::string PrintedLaunch::*>>({
    {Column::KernelName, &PrintedLaunch::kernel},
    {Column::GridSize, &PrintedLaunch::grid},
    {Column::BlockSize, &PrintedLaunch::block},
    {Column::KernelTime, &PrintedLaunch::time},
    {Column::ProcessId, &PrintedLaunch::process_id},
    {Column::ProcessName, &PrintedLaunch::process_name},
    {Column::HostName, &PrintedLaunch::host},
    {Column::Context, &PrintedLaunch::context},
    {Column::Stream, &PrintedLaunch::stream},
    {Column::Device, &PrintedLaunch::device_index},
    {Column::ComputeCapability, &PrintedLaunch::compute_capability},
});

/// Gathers the rows of each launch. The details page has many for one launch, and the raw page has one.
class CsvLaunches final : public LaunchSource {
 public:
  explicit CsvLaunches(Pass& pass) : pass_(pass), table_(pass), has_row_(table_.next()) {}

  std::optional<PrintedLaunch> next() override {
    if (!has_row_) return std::nullopt;
    const Key key = key_of_row();
    const bool is_raw_page = table_.header().is_raw_page();
    if (is_raw_page) {
      check_units(key);
    } else if (!seen_.insert(key).second) {
      fail(ErrorKind::BadInput, "the rows of launch {} are not together (line {}); sort the table by ID",
           table_.cell(Column::Id), table_.line());
    }

    PrintedLaunch launch = start_launch();
    do {
      add_row(launch);
      has_row_ = table_.next();
    } while (has_row_ && !is_raw_page && key_of_row() == key);
    const bool is_cut_in_it = pass_.was_cut() && !is_raw_page && key_of_row().id == key.id;
    return is_cut_in_it ? std::nullopt : std::optional(std::move(launch));
  }

  std::string why_empty() const override { return table_.why_empty(); }

 private:
  struct Key {
    std::size_t table = 0;
    std::int64_t id = 0;
    std::int64_t process = 0;
    auto operator<=>(const Key&) const = default;
  };

  Key key_of_row() const {
    return {table_.table_count(), parse_id(table_.cell(Column::Id)).value_or(0),
            parse_id(table_.cell(Column::ProcessId)).value_or(0)};
  }

  /// A raw page has its units in a row of their own. Where the profilers of several processes print into one
  /// stream, a row can land below the units of another process.
  void check_units(const Key& key) {
    const auto [last, is_first] = last_of_process_.try_emplace(key.process, key, table_.header());
    auto& [last_key, last_header] = last->second;
    if (is_first) return;
    if (last_key.table != key.table) {
      if (key.id > last_key.id && last_header.metrics() != table_.header().metrics()) fail_on_mixed_tables();
      last_header = table_.header();
    }
    last_key = key;
  }

  [[noreturn]] void fail_on_mixed_tables() const {
    fail(
        ErrorKind::BadInput,
        "the row on line {} stands below the units of another process, so its numbers have no sure scale. {}",
        table_.line(), kAdviceForMixedTables);
  }

  PrintedLaunch start_launch() {
    PrintedLaunch launch;
    for (const auto& [column, field] : kLaunchColumns) launch.*field = table_.cell(column);
    if (table_.header().position(Column::PushPopRanges) || table_.header().position(Column::StartEndRanges)) {
      NvtxCells nvtx =
          parse_nvtx_cells(table_.cell(Column::PushPopRanges), table_.cell(Column::StartEndRanges));
      if (nvtx.unreadable_ranges > 0) {
        pass_.diagnostics.add("unreadable_nvtx", "an NVTX range could not be read, and was left out",
                              nvtx.unreadable_ranges);
      }
      launch.thread_id = nvtx.thread_id;
      launch.nvtx = std::move(nvtx.domains);
    }
    return launch;
  }

  void add_row(PrintedLaunch& launch) const {
    table_.add_values_to(launch);
    if (table_.cell(Column::RuleName).empty()) return;
    const auto text = [&](Column column) { return std::string(table_.cell(column)); };
    launch.add(PrintedFinding{text(Column::RuleName), text(Column::SectionName), text(Column::RuleType),
                              text(Column::RuleDescription), text(Column::Speedup),
                              text(Column::SpeedupType)});
  }

  Pass& pass_;
  TableReader table_;
  bool has_row_;
  std::set<Key> seen_;
  std::map<std::int64_t, std::pair<Key, Header>> last_of_process_;
};

bool begins_table(std::string_view line) {
  const std::optional<Header> header = Header::parse(line);
  return header && header->position(Column::Id);
}

/// In a folder, a .csv with only the profiler's messages is a failed capture. A log of them is just a log.
bool is_failed_capture(const Input& input) {
  if (!input.is_in_folder || input.extension() != ".csv") return false;
  std::istringstream start(input.first_bytes());
  for (LineReader lines(start); const std::optional<std::string_view> line = lines.next();) {
    if (is_profiler_message(*line)) return true;
  }
  return false;
}

}  // namespace

Format input_format() {
  Format format = printed_format<CsvLaunches>("ncu-csv", begins_table);
  format.is_meant = is_failed_capture;
  return format;
}

}  // namespace profdb::ingest::csv
