#include "ingest/nsys/reader.h"

#include <fstream>
#include <limits>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "ingest/diagnostics.h"
#include "ingest/digest_stream.h"
#include "ingest/nsys/events.h"
#include "ingest/nsys/kernels.h"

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
            .unix_time = session_start(file),
            .tool_version = tool_version(file),
            .host = host_name(file)};
  }

  void read_records(RecordSink& sink) const {
    ExportFile file(path_);
    const bool has_nvtx = file.has(kNvtxTable, "start");
    const auto total =
        static_cast<double>(file.count(kKernelTable) + file.count(kNvtxTable) + file.count(kCopyTable));
    double done = 0;
    const auto send = [&](db::Record record) { sink.add(std::move(record), ++done / total); };

    Diagnostics diagnostics;
    const Lookups lookups(file);
    {
      // Two sorted streams, merged: all that is held is the ranges that are open.
      KernelRows kernels(file, lookups);
      NvtxTimeline timeline(file, lookups, diagnostics, send);
      while (kernels.next()) {
        timeline.advance_to(kernels.launch_time());
        db::Action action = kernels.action();
        if (const auto thread = kernels.launching_thread(); has_nvtx && thread) {
          action.nvtx = timeline.state_of(*thread);
        } else if (has_nvtx) {
          diagnostics.add("no_launch_call",
                          "a kernel's launching call was not traced, so it has no NVTX state");
        }
        send(std::move(action));
      }
      timeline.advance_to(std::numeric_limits<std::int64_t>::max());
    }
    read_memory_copies(file, lookups, send);

    if (const std::int64_t graphs = file.count("CUPTI_ACTIVITY_KIND_GRAPH_TRACE"); graphs > 0) {
      diagnostics.add(
          "whole_graphs",
          "a CUDA graph was traced as a whole; for its kernels, profile with --cuda-graph-trace=node",
          graphs);
    }
    if (done == 0) diagnostics.add("empty_export", "the export has no kernels, NVTX events or memory copies");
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

}  // namespace profdb::ingest::nsys
