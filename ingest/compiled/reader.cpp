// A cubin, or a file that holds cubins.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "base/fail.h"
#include "base/process.h"
#include "ingest/compiled/action.h"
#include "ingest/compiled/extraction.h"
#include "ingest/compiled/kernels.h"
#include "ingest/format.h"

namespace profdb::ingest::compiled {
namespace {

using Records = std::vector<db::Record>;

class CompiledReader final : public Reader {
 public:
  CompiledReader(Input input, const IngestOptions& /*options*/) : input_(std::move(input)) {}

  db::ReportInfo scan() override {
    if (!has_gpu_code(input_))
      fail(ErrorKind::BadInput, "it is an object file, library or program without CUDA code");
    if (input_.is_pipe() && !is_cubin(input_))
      fail(ErrorKind::BadInput, "cuobjdump cannot read a pipe; name the file instead");
    db::ReportInfo info{.may_repeat = true};
    input_.digest_into(info);
    // So that the file is read again once the tool is there.
    if (!run_process({"nvdisasm", "--version"}).succeeded()) info.digest = digest_of(info.digest.view());
    bytes_ = info.bytes;
    return info;
  }

  void read(RecordSink& sink) override {
    const db::StoredModules& stored = sink.stored_modules();
    if (is_cubin(input_)) {
      start(input_.first_bytes(bytes_), stored);
    } else {
      // Nearly all of the time is that of nvdisasm, which uses one core.
      constexpr unsigned kMostAtOnce = 8;
      const std::size_t at_once = std::clamp(std::thread::hardware_concurrency(), 1U, kMostAtOnce) + 1;
      for (Extraction cubins(input_.path); std::optional<std::string> image = cubins.next();) {
        start(std::move(*image), stored);
        if (started_.size() >= at_once) finish_first(sink, cubins.progress());
      }
    }
    while (!started_.empty()) finish_first(sink, 1);
    if (!has_kernels_) sink.add(db::Diagnostic{"no_kernels", "its CUDA code has no kernels"}, 1);
  }

 private:
  void start(std::string image, const db::StoredModules& stored) {
    const Digest digest = digest_of(image);
    if (!seen_.insert(digest).second) return;
    const auto known = stored.find(digest);
    started_.push_back(
        known != stored.end()
            ? std::async(std::launch::deferred, [it = known->second] { return Records{it}; })
            : std::async(std::launch::async, &CompiledReader::records_of, this, std::move(image)));
  }

  void finish_first(RecordSink& sink, double progress) {
    Records records = started_.front().get();
    started_.pop_front();
    for (db::Record& record : records) {
      has_kernels_ = true;
      if (std::holds_alternative<db::Module>(record)) ++modules_;
      if (auto* action = std::get_if<db::Action>(&record)) action->modules = {modules_ - 1};
      sink.add(std::move(record), progress);
    }
  }

  /// On any thread.
  Records records_of(std::string image) {
    Blob blob = make_blob(image);
    const cubin::Cubin cubin(std::move(image));
    const std::vector<cubin::KernelResources> kernels = cubin::kernels_of(cubin.image());
    if (kernels.empty()) return {};
    const auto architecture = static_cast<std::uint32_t>(cubin.image().architecture());
    const std::uint32_t sm_version = architecture / 10 << 16U | architecture % 10;
    Records records = {db::Module{sm_version, std::move(blob)}};

    // What fails or hangs for one cubin of an architecture would for all.
    std::optional<cubin::Disassembly> listing;
    if (!is_refused(architecture)) listing.emplace(cubin.image(), sm_version);
    if (listing && !listing->problem().empty()) {
      if (refuse(architecture)) {
        records.emplace_back(db::Diagnostic{
            "no_disassembly",
            fmt::format("the instructions for sm_{} are not counted: {}", architecture, listing->problem())});
      }
      listing.reset();
    }
    for (db::Action& action : describe_kernels(cubin, kernels, listing ? &*listing : nullptr))
      records.emplace_back(std::move(action));
    return records;
  }

  bool is_refused(std::uint32_t architecture) {
    const std::scoped_lock lock(mutex_);
    return refused_.contains(architecture);
  }

  /// Returns whether that is news.
  bool refuse(std::uint32_t architecture) {
    const std::scoped_lock lock(mutex_);
    return refused_.insert(architecture).second;
  }

  Input input_;
  std::uint64_t bytes_ = 0;
  std::set<Digest> seen_;
  std::uint32_t modules_ = 0;
  bool has_kernels_ = false;
  std::mutex mutex_;
  std::set<std::uint32_t> refused_;
  std::deque<std::future<Records>> started_;  ///< Last, so that they end before the rest is gone.
};

bool is_compiled(const Input& input) {
  return is_binary(input) && (!input.is_in_folder || has_gpu_code(input));
}

}  // namespace

Format input_format() {
  return {
      .name = "compiled", .traits = traits(), .is_meant = is_compiled, .open = make_reader<CompiledReader>};
}

}  // namespace profdb::ingest::compiled
