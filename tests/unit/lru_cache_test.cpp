#include "db/objects/lru_cache.h"

#include <gtest/gtest.h>

#include <vector>

namespace profdb::db {
namespace {

class LruCacheTest : public testing::Test {
 protected:
  int get(int key, std::size_t bytes) {
    return cache_.get(key, [&] {
      loaded_.push_back(key);
      return std::pair(key * 10, bytes);
    });
  }

  LruCache<int, int> cache_{10'000};
  std::vector<int> loaded_;
};

TEST_F(LruCacheTest, DropsTheLeastRecentlyUsed) {
  for (const int key : {1, 2, 1, 3, 1, 2}) EXPECT_EQ(get(key, 4000), key * 10);
  EXPECT_EQ(loaded_, (std::vector{1, 2, 3, 2}));
}

TEST_F(LruCacheTest, StaysBoundedEvenWithEmptyItems) {
  for (int key = 0; key < 1000; ++key) get(key, 0);
  EXPECT_LE(cache_.bytes(), 10'000);
  get(0, 0);
  EXPECT_EQ(loaded_.size(), 1001);
}

TEST_F(LruCacheTest, KeepsAnOversizedItemUntilTheNext) {
  for (const int key : {1, 1, 2, 1}) get(key, 50'000);
  EXPECT_EQ(loaded_, (std::vector{1, 2, 1}));
}

}  // namespace
}  // namespace profdb::db
