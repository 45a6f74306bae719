#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "ingest/format.h"

namespace profdb::ingest {

inline constexpr const char* kOutOfMemory = "there is not enough memory to store it";

/// One file on its way from the thread that reads it to the thread that writes the database.
/// It holds a bounded number of bytes, so a reader that is ahead waits.
class FileStream final : private RecordSink {
 public:
  struct Batch {
    std::optional<db::ReportInfo> info;  ///< In place of records, where a report begins.
    std::vector<db::Record> records;
    double progress = 0;
  };

  /// Shared by all streams, and null until the writer has met compiled code.
  using Modules = std::atomic<const db::StoredModules*>;

  explicit FileStream(Modules& modules) : modules_(modules) {}

  /// For the reading thread.
  void produce(const std::filesystem::path& path, const IngestOptions& options);

  /// Each waits for the reader, and gives nothing if that has failed. info() goes on to the next report, and
  /// next() gives nothing at the end of the current one. A batch is valid until the next call.
  std::optional<db::ReportInfo> info();
  Batch* next();
  /// Once info() or next() has given nothing: why, or nothing at a good end.
  std::optional<std::string> error();

  /// Once info() has given one.
  std::size_t report_count() const { return report_count_; }

  /// The reader of compiled code waits for this. `modules` must outlive all streams.
  void offer(const db::StoredModules& modules);

  /// Makes the reader stop early.
  void abandon();

 private:
  void add(db::Record record, double progress) override;
  const db::StoredModules& stored_modules() override;
  void hand_over();
  Batch* take(bool is_between_reports);

  std::unique_ptr<Reader> reader_;  ///< Records point into it.
  Batch filling_;
  std::size_t filling_bytes_ = 0;
  std::size_t most_ready_bytes_ = 0;  ///< Set before the first batch.

  std::mutex mutex_;
  std::condition_variable changed_;
  Modules& modules_;
  std::size_t report_count_ = 1;
  std::deque<std::pair<Batch, std::size_t>> ready_;
  std::size_t ready_bytes_ = 0;
  /// The last is the writer's. The reading thread frees the others: it is quicker at that, and has more time.
  std::deque<Batch> taken_;
  std::optional<std::string> error_;
  bool finished_ = false;
  bool abandoned_ = false;
};

/// Reads, decodes and compresses the next few files on other threads, while the caller writes the current
/// one.
class ReadAhead {
 public:
  ReadAhead(std::span<const std::filesystem::path> files, const IngestOptions& options);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// The stream of the next file. Abandons that of the file before.
  FileStream& advance();

 private:
  void work();

  std::span<const std::filesystem::path> files_;
  const IngestOptions& options_;

  std::mutex mutex_;
  std::condition_variable changed_;
  FileStream::Modules modules_;
  std::shared_ptr<FileStream> current_;
  std::deque<std::shared_ptr<FileStream>> started_;
  std::vector<std::shared_ptr<FileStream>> written_;  ///< For a worker to free.
  std::size_t next_file_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> workers_;  ///< Last, so that they end before the rest is gone.
};

}  // namespace profdb::ingest
