#include "ingest/read_ahead.h"

#include <algorithm>
#include <new>
#include <utility>

#include "ingest/rank.h"

namespace profdb::ingest {
namespace {

// One thread writes, so more readers than this only wait.
constexpr unsigned kMostWorkers = 4;
constexpr std::size_t kMostFilesAhead = 6;
// Records change threads in batches, so that small ones do not each cost a wake-up.
constexpr std::size_t kBatchBytes = 256 << 10;
constexpr std::size_t kMostReadyBytes = 8 << 20;
constexpr std::size_t kMostReadyBytesOfATrace = 3 << 20;  // whose writer needs the memory

struct Abandoned : std::exception {};

/// Roughly the memory that a record holds alone.
struct Weigher {
  std::size_t operator()(const db::Action& action) const {
    std::size_t bytes = action.demangled_name.size() + action.mangled_name.size() + weight(action.extra);
    const db::IdList* last_ids = nullptr;
    for (const db::Metric& metric : action.metrics) {
      bytes += sizeof metric + metric.instances.json.size();
      if (metric.ids && std::exchange(last_ids, metric.ids.get()) != metric.ids.get()) {
        bytes += metric.ids->ids.size() * sizeof(Value) / static_cast<std::size_t>(metric.ids.use_count());
      }
    }
    if (action.nvtx) bytes += weight(*action.nvtx);
    return bytes + (action.rule_results.size() + action.call_stack.size()) * 512;
  }
  std::size_t operator()(const db::Module& module) const {
    std::size_t bytes = weight(module.cubin) + weight(module.extra) + module.functions.size() * 256;
    for (const auto& [path, content] : module.files) bytes += content.compressed.size();
    return bytes;
  }
  std::size_t operator()(const db::TracedLaunch& launch) const {
    std::size_t bytes = launch.setup->demangled_name.size() + launch.setup->mangled_name.size();
    if (launch.nvtx) bytes += weight(launch.nvtx->domains);
    return bytes;
  }
  std::size_t operator()(const db::Event& event) const { return event.name.size() + event.payload.size(); }
  std::size_t operator()(const db::Diagnostic& diagnostic) const { return diagnostic.message.size(); }
  std::size_t operator()(const db::Transfer& /*transfer*/) const { return 0; }
  std::size_t operator()(const db::ApiCall& call) const { return call.name.size(); }
  std::size_t operator()(const db::VisibleGpu& /*gpu*/) const { return 0; }
  std::size_t operator()(const db::StoredModule& /*module*/) const { return 0; }

  static std::size_t weight(const std::vector<db::NvtxRange>& ranges) {
    std::size_t bytes = 0;
    for (const db::NvtxRange& range : ranges)
      bytes += sizeof range + range.name.size() + range.message.size();
    return bytes;
  }
  static std::size_t weight(const std::vector<db::NvtxDomain>& domains) {
    std::size_t bytes = 0;
    for (const db::NvtxDomain& domain : domains) bytes += weight(domain.push_pop) + weight(domain.start_end);
    return bytes;
  }
  static std::size_t weight(const std::optional<Blob>& blob) { return blob ? blob->compressed.size() : 0; }
};

}  // namespace

void FileStream::produce(const std::filesystem::path& path, const IngestOptions& options) {
  std::optional<std::string> error;
  try {
    Input input = Input::named(path);
    const Format& format = format_of(input);
    most_ready_bytes_ = format.traits.has_timeline ? kMostReadyBytesOfATrace : kMostReadyBytes;
    reader_ = format.open(std::move(input), options);
    report_count_ = reader_->report_count();
    for (std::size_t i = 0; i < report_count_; ++i) {
      db::ReportInfo& info = filling_.info.emplace(reader_->scan());
      info.format = format.name;
      info.traits = format.traits;
      info.rank = rank_of(path, options, info.rank);
      hand_over();
      reader_->read(*this);
      hand_over();
    }
  } catch (const std::filesystem::filesystem_error& failure) {
    error = failure.code().message();
  } catch (const std::bad_alloc&) {
    error = kOutOfMemory;
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const std::lock_guard lock(mutex_);
  error_ = std::move(error);
  finished_ = true;
  changed_.notify_all();
}

void FileStream::add(db::Record record, double progress) {
  filling_bytes_ += sizeof record + std::visit(Weigher(), record);
  filling_.records.push_back(std::move(record));
  filling_.progress = progress;
  if (filling_bytes_ >= kBatchBytes) hand_over();
}

void FileStream::hand_over() {
  std::vector<Batch> written;
  {
    std::unique_lock lock(mutex_);
    // Waking this thread for each batch would cost the writer as many system calls.
    if (ready_bytes_ >= most_ready_bytes_)
      changed_.wait(lock, [&] { return abandoned_ || ready_bytes_ < most_ready_bytes_ / 2; });
    if (abandoned_) throw Abandoned();
    ready_bytes_ += filling_bytes_;
    ready_.emplace_back(std::exchange(filling_, {}), std::exchange(filling_bytes_, 0));
    for (; taken_.size() > 1; taken_.pop_front()) written.push_back(std::move(taken_.front()));
    changed_.notify_all();
  }
  if (written.empty()) return;
  filling_.records = std::move(written.back().records);
  filling_.records.clear();
}

const db::StoredModules& FileStream::stored_modules() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return abandoned_ || modules_ != nullptr; });
  if (abandoned_) throw Abandoned();
  return *modules_;
}

void FileStream::offer(const db::StoredModules& modules) {
  const std::lock_guard lock(mutex_);
  modules_ = &modules;
  changed_.notify_all();
}

FileStream::Batch* FileStream::take(bool is_between_reports) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty() || finished_; });
  if (ready_.empty() || (!is_between_reports && (error_ || ready_.front().first.info))) return nullptr;
  taken_.push_back(std::move(ready_.front().first));
  ready_bytes_ -= ready_.front().second;
  ready_.pop_front();
  if (ready_bytes_ < most_ready_bytes_ / 2) changed_.notify_all();
  return &taken_.back();
}

std::optional<db::ReportInfo> FileStream::info() {
  while (Batch* batch = take(true)) {
    if (batch->info) return std::move(batch->info);
  }
  return std::nullopt;
}

FileStream::Batch* FileStream::next() { return take(false); }

std::optional<std::string> FileStream::error() {
  const std::lock_guard lock(mutex_);
  return error_;
}

void FileStream::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

ReadAhead::ReadAhead(std::span<const std::filesystem::path> files, const IngestOptions& options)
    : files_(files), options_(options) {
  const std::size_t count = std::clamp(std::thread::hardware_concurrency(), 1U, kMostWorkers);
  while (workers_.size() < std::min(count, files.size())) workers_.emplace_back([this] { work(); });
}

ReadAhead::~ReadAhead() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  if (current_) current_->abandon();
  for (const auto& stream : started_) stream->abandon();
  changed_.notify_all();
}

FileStream& ReadAhead::advance() {
  if (current_) current_->abandon();
  std::unique_lock lock(mutex_);
  written_.push_back(std::move(current_));
  changed_.wait(lock, [&] { return !started_.empty(); });
  current_ = std::move(started_.front());
  started_.pop_front();
  changed_.notify_all();
  return *current_;
}

void ReadAhead::work() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [&] { return stopping_ || started_.size() < kMostFilesAhead; });
    if (stopping_ || next_file_ == files_.size()) return;
    const std::filesystem::path& path = files_[next_file_++];
    const auto stream = started_.emplace_back(std::make_shared<FileStream>(modules_));
    auto written = std::exchange(written_, {});
    changed_.notify_all();
    lock.unlock();
    written.clear();
    stream->produce(path, options_);
  }
}

}  // namespace profdb::ingest
