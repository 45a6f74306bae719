#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/leftovers.h"
#include "ingest/diagnostics.h"
#include "ingest/format.h"
#include "ingest/nsys/activity.h"
#include "ingest/nsys/export_file.h"
#include "ingest/nsys/launch_table.h"
#include "ingest/nsys/report.h"
#include "ingest/other_formats.h"

namespace profdb::ingest::nsys {
namespace {

std::string tool_version(ExportFile& file) {
  for (const std::string_view table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    if (const auto version = file.value_named(table, "EXPORT_PRODUCT_VERSION")) return *version;
  }
  return {};
}

std::optional<std::int64_t> session_start_ns(ExportFile& file) {
  const auto ns = file.db().find<std::int64_t>("SELECT * FROM " +
                                               file.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}));
  return ns > 0 ? ns : std::nullopt;
}

/// A connection's errors name its file, and give advice that is meant for profdb's own databases.
template <class Work>
auto as_input(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    std::string_view cause = error.what();
    const std::string subject = path.string() + ": ";
    if (!cause.starts_with(subject)) throw;
    cause.remove_prefix(subject.size());
    fail(ErrorKind::BadInput, "SQLite cannot read it: {}. Export it again", cause.substr(0, cause.find(';')));
  }
}

/// Reads what `nsys export --type sqlite` writes, and has a report exported first.
class NsysReader final : public Reader {
 public:
  NsysReader(Input input, const IngestOptions& /*options*/) : input_(std::move(input)), path_(input_.path) {}

  db::ReportInfo scan() override {
    if (!input_.is_sqlite()) {
      folder_.emplace(std::filesystem::temp_directory_path() / ("profdb-" + random_digest().hex()));
      path_ = export_report(input_.path, folder_->path());
    }
    db::ReportInfo info = as_input(path_, [&] { return describe(); });
    // Two exports of one report differ, so the report itself is what tells that it is stored already.
    input_.digest_into(info);
    return info;
  }

  void read(RecordSink& sink) override {
    as_input(path_, [&] { read_records(sink); });
  }

 private:
  db::ReportInfo describe() const {
    ExportFile file(path_);
    if (!file.is_from_nsight_systems()) {
      fail(ErrorKind::BadInput,
           "it is an SQLite file, but has none of the tables of a Nsight Systems export. To take in another "
           "profdb database, use `profdb merge`");
    }
    const std::optional<std::int64_t> start = session_start_ns(file);
    return {.unix_time = start ? std::optional(*start / 1'000'000'000) : std::nullopt,
            .origin_ns = start,
            .tool_version = tool_version(file),
            .host = host_name(file)};
  }

  void read_records(RecordSink& sink) const {
    ExportFile file(path_);
    Diagnostics diagnostics;
    std::int64_t total = 0;
    for (const std::string_view table :
         {kKernelTable, kGraphTable, kNvtxTable, kCopyTable, kMemsetTable, kCallTable}) {
      total += file.count(table);
      for (const std::string& unread : file.unread_versions(table)) {
        diagnostics.add(
            "unread_table",
            fmt::format("the table {} was left out, as the export has a newer version of it", unread));
      }
    }
    std::int64_t done = 0;
    const auto send = [&](db::Record&& record) {
      total = std::max(total, ++done);
      sink.add(std::move(record), static_cast<double>(done) / static_cast<double>(total));
    };

    const Lookups lookups(file);
    // Meanwhile, the calls keep the writer busy.
    auto launches = std::async([this] {
      ExportFile again(path_);
      return std::make_unique<LaunchTable>(again);
    });
    read_calls(file, lookups, send);
    const std::int64_t calls = done;
    read_launches_and_ranges(file, lookups, diagnostics, *launches.get(), send);
    read_transfers(file, lookups, diagnostics, send);
    if (done == calls)
      diagnostics.add("empty_export", "the export has no kernels, NVTX events or memory copies");
    read_warnings(file, diagnostics);
    if (const std::int64_t graphs = file.count(kGraphTable); graphs > 0) {
      diagnostics.add(
          "whole_graphs",
          "a CUDA graph was traced as a whole; for its kernels, profile with --cuda-graph-trace=node",
          graphs);
    }
    diagnostics.send_to(sink);
  }

  Input input_;
  std::optional<TemporaryPath> folder_;
  std::filesystem::path path_;  ///< Of the export.
};

/// An SQLite file that was named is refused by scan() if it is no export.
bool is_export_or_report(const Input& input) {
  if (!input.is_sqlite())
    return has_report_extension(input.path) || input.starts_with("NVIDIA Tegra Profiler Report");
  if (input.is_pipe()) return true;
  if (other_format_of_database(input.path) != nullptr) return false;
  try {
    return !input.is_in_folder || ExportFile(input.path).is_from_nsight_systems();
  } catch (const Error&) {
    return true;  // Reading it will say what is wrong.
  }
}

}  // namespace

Format input_format() {
  return {.name = "nsys-sqlite",
          .traits = {.profiler = "Nsight Systems", .has_timeline = true},
          .is_its_file = is_export_or_report,
          .open = make_reader<NsysReader>};
}

}  // namespace profdb::ingest::nsys
