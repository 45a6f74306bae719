#include "ingest/pytorch/sorter.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "ingest/input.h"

namespace profdb::ingest::pytorch {
namespace {

constexpr std::size_t kBytesInARun = 16 << 20;
constexpr std::size_t kBytesInARead = 64 << 10;

constexpr auto kKeyOfRun = [](const auto* run) -> const Sorter::Key& { return run->head.key; };

}  // namespace

void Sorter::add(const Key& key, std::string_view bytes) {
  heads_.push_back(
      {key, static_cast<std::uint32_t>(bytes.size()), static_cast<std::uint32_t>(bytes_.size())});
  bytes_ += bytes;
  if (bytes_.size() + heads_.size() * sizeof(Head) >= kBytesInARun) spill();
}

void Sorter::spill() {
  // A merge sort gains from the long stretches that are in order already.
  std::ranges::stable_sort(heads_, {}, &Head::key);
  if (!file_) file_ = nameless_file();
  const std::streamoff start = file_->tellp();
  std::string block;
  for (const Head& head : heads_) {
    block.append(reinterpret_cast<const char*>(&head), sizeof head).append(bytes_, head.offset, head.size);
    if (block.size() < kBytesInARead && &head != &heads_.back()) continue;
    *file_ << block;
    block.clear();
  }
  flush_nameless_file(*file_, "sorted in");
  runs_.push_back({.offset = start, .end = file_->tellp()});
  heads_.clear();
  bytes_.clear();
}

std::string_view Sorter::take(Run& run, std::size_t size) {
  if (run.used + size > run.buffer.size()) {
    const std::size_t kept = run.buffer.erase(0, std::exchange(run.used, 0)).size();
    const auto wanted =
        std::min(static_cast<std::streamoff>(std::max(size, kBytesInARead)), run.end - run.offset);
    run.buffer.resize(kept + wanted);
    if (!file_->seekg(run.offset).read(run.buffer.data() + kept, wanted))
      fail(ErrorKind::Storage, "its sorted events cannot be read back from the temporary folder");
    run.offset += wanted;
  }
  return std::string_view(run.buffer).substr(std::exchange(run.used, run.used + size), size);
}

void Sorter::enter(Run& run) {
  if (run.used == run.buffer.size() && run.offset == run.end) return;
  std::memcpy(static_cast<void*>(&run.head), take(run, sizeof(Head)).data(), sizeof(Head));
  heap_.push_back(&run);
  std::ranges::push_heap(heap_, std::greater(), kKeyOfRun);
}

std::optional<Sorter::Record> Sorter::next() {
  if (!std::exchange(is_sorted_, true)) {
    if (file_) {
      spill();
      heads_.shrink_to_fit();
      bytes_.shrink_to_fit();
      for (Run& run : runs_) enter(run);
    }
    std::ranges::stable_sort(heads_, {}, &Head::key);
  }
  if (given_ < heads_.size()) {
    const Head& head = heads_[given_++];
    return Record{head.key, std::string_view(bytes_).substr(head.offset, head.size)};
  }
  if (current_ != nullptr) enter(*std::exchange(current_, nullptr));
  if (heap_.empty()) return std::nullopt;
  std::ranges::pop_heap(heap_, std::greater(), kKeyOfRun);
  current_ = heap_.back();
  heap_.pop_back();
  return Record{current_->head.key, take(*current_, current_->head.size)};
}

}  // namespace profdb::ingest::pytorch
