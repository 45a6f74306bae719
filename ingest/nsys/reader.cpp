#include "ingest/nsys/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "db/store/traits.h"
#include "ingest/diagnostics.h"
#include "ingest/digest_stream.h"
#include "ingest/nsys/activity.h"
#include "ingest/nsys/events.h"
#include "ingest/nsys/kernels.h"
#include "ingest/nsys/warnings.h"

namespace profdb::ingest::nsys {
namespace {

std::string tool_version(ExportFile& file) {
  for (const std::string_view table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    const auto version =
        file.db().find<std::string>("SELECT value FROM " + file.select(table, {"name", "value"}) +
                                    " WHERE name = 'EXPORT_PRODUCT_VERSION'");
    if (version) return *version;
  }
  return {};
}

std::optional<std::int64_t> session_start(ExportFile& file) {
  const auto ns = file.db().find<std::int64_t>("SELECT * FROM " +
                                               file.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}));
  return ns > 0 ? std::optional(*ns / 1'000'000'000) : std::nullopt;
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

/// Two sorted streams, merged: of the ranges, only the open ones are held.
void read_launches_and_ranges(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                              LaunchTable& table, const RecordHandler& send) {
  const bool has_nvtx = file.has(kNvtxTable, "start");
  KernelActions kernels(file, lookups);
  NvtxTimeline timeline(file, lookups, diagnostics, send);
  for (auto launches = table.take_in_order(); !launches.empty(); launches.pop_front()) {
    const LaunchTable::Launch& launch = launches.front();
    timeline.advance_to(launch.called_ns);
    db::Action action = kernels.action(launch);
    if (has_nvtx && launch.has_call) {
      action.nvtx = timeline.state_of(GlobalId{launch.thread});
    } else if (has_nvtx) {
      diagnostics.add("no_launch_call", "a kernel's launching call was not traced, so it has no NVTX state");
    }
    send(std::move(action));
    if (std::optional<db::VisibleGpu> gpu = kernels.new_gpu(launch)) send(std::move(*gpu));
  }
  timeline.advance_to(std::numeric_limits<std::int64_t>::max());
}

class NsysReader : public Reader {
 public:
  explicit NsysReader(std::filesystem::path path) : path_(std::move(path)) {}

  db::ReportInfo scan() override {
    db::ReportInfo info = as_input(path_, [&] { return describe(); });
    std::ifstream content(path_, std::ios::binary);
    std::tie(info.digest, info.bytes) = digest_stream(content);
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
    return {.format = "nsys-sqlite",
            .traits = {.profiler = "Nsight Systems", .has_timeline = true},
            .unix_time = session_start(file),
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
    LaunchTable launches(file, diagnostics);
    read_calls(file, lookups, send, std::bind_front(&LaunchTable::note_call, &launches));
    const std::int64_t calls = done;
    read_launches_and_ranges(file, lookups, diagnostics, launches, send);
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

  std::filesystem::path path_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(const std::filesystem::path& path) {
  return std::make_unique<NsysReader>(path);
}

bool may_be_export(const std::filesystem::path& path) {
  try {
    return ExportFile(path).is_from_nsight_systems();
  } catch (const Error&) {
    return true;  // Reading it will say what is wrong.
  }
}

std::string session_id(const std::filesystem::path& path) {
  try {
    ExportFile file(path);
    const std::string table = file.select("META_DATA_CAPTURE", {"name", "value"});
    return file.db()
        .find<std::string>("SELECT value FROM " + table + " WHERE name = 'PROFILING_SESSION_UUID'")
        .value_or("");
  } catch (const Error&) {
    return {};
  }
}

}  // namespace profdb::ingest::nsys
