#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <utility>

namespace profdb::db {

/// Keeps the most recently used items up to a total size, and always the last one.
template <class Key, class Item>
class LruCache {
 public:
  explicit LruCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// The item under `key`. If there is none, `load()` gives a pair of the item and its size in bytes.
  template <class Load>
  Item get(const Key& key, Load load) {
    if (const auto found = positions_.find(key); found != positions_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return entries_.front().item;
    }
    auto [item, item_bytes] = load();
    entries_.push_front({key, std::move(item), item_bytes + kBytesPerEntry});
    positions_.emplace(key, entries_.begin());
    bytes_ += entries_.front().bytes;
    while (bytes_ > most_bytes_ && entries_.size() > 1) drop_oldest();
    return entries_.front().item;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kBytesPerEntry = 200;  // so that empty items are bounded too

  struct Entry {
    Key key;
    Item item;
    std::size_t bytes = 0;
  };

  void drop_oldest() {
    bytes_ -= entries_.back().bytes;
    positions_.erase(entries_.back().key);
    entries_.pop_back();
  }

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::list<Entry> entries_;  ///< The newest first.
  std::map<Key, typename std::list<Entry>::iterator> positions_;
};

}  // namespace profdb::db
