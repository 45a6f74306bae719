#include "profdb/event_tracing.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <thread>

#include "profdb/profiling_context.h"

namespace profdb {
namespace {

class EventTracingTest : public testing::Test {
 protected:
  EventTracingTest() { create_directory(folder_); }
  ~EventTracingTest() override { remove_all(folder_); }

  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("profdb-tracing-test-" + std::to_string(getpid()));
  const std::filesystem::path database_ = folder_ / "profdb.sqlite";
};

TEST_F(EventTracingTest, ChoosesTheTypeByOverloadAndCopiesText) {
  EventTracing tracing(database_);
  tracing.record("n", 0, std::string("a temporary that is too long for any small buffer"), -1);
  tracing.record("n", 0, "unsigned", 1U);
  tracing.record("n", 0, "float", 0.5F);
  {
    const TraceScope scope(tracing, "n", 0, "scope");
  }

  const TraceCollection collection = tracing.get_collection(0);
  ASSERT_EQ(collection.size(), 4);
  EXPECT_EQ(collection.events[0].name, "a temporary that is too long for any small buffer");
  EXPECT_EQ(collection.events[0].value, TraceValue(std::int64_t{-1}));
  EXPECT_EQ(collection.events[1].value, TraceValue(std::uint64_t{1}));
  EXPECT_EQ(collection.events[2].value, TraceValue(0.5));
  EXPECT_TRUE(std::holds_alternative<TraceDuration>(collection.events[3].value));
}

TEST_F(EventTracingTest, EveryEventOfManyThreadsIsInOneFrameAndInOrder) {
  constexpr int kThreads = 80;  // More than there are lanes.
  constexpr std::uint64_t kEvents = 300;
  EventTracing tracing(database_);
  std::map<std::int32_t, std::uint64_t> next;
  std::vector<std::size_t> sizes;
  tracing.add_collection_handler([&](const TraceCollection& collection) {
    EXPECT_EQ(collection.id, sizes.size());
    sizes.push_back(collection.size());
    for (const TraceEvent& event : collection) EXPECT_EQ(event.value, TraceValue(next[event.namespace_id]++));
  });
  {
    std::vector<std::jthread> threads;
    for (int id = 0; id < kThreads; ++id) {
      threads.emplace_back([&, id] {
        for (std::uint64_t i = 0; i < kEvents; ++i) {
          tracing.record("n", id, "x", i);
          if (i % 100 == 99) tracing.end_frame();
        }
      });
    }
  }
  for (int id = 0; id < kThreads; ++id) EXPECT_EQ(next[id], kEvents);
  for (std::uint32_t id = 0; id < sizes.size(); ++id) EXPECT_EQ(tracing.get_collection(id).size(), sizes[id]);
  EXPECT_EQ(tracing.dropped(), 0);
}

TEST_F(EventTracingTest, ARemovedHandlerIsNotRunningAnywhere) {
  EventTracing tracing(database_);
  const std::jthread framer([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::yield()) tracing.end_frame();
  });
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> started = 0, finished = 0;
    const auto id = tracing.add_collection_handler([&](const TraceCollection& /*collection*/) {
      ++started;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      ++finished;
    });
    while (started == 0) std::this_thread::yield();
    tracing.remove_collection_handler(id);
    EXPECT_EQ(started, finished);
  }
}

TEST_F(EventTracingTest, DropsEventsOnceClosed) {
  EventTracing tracing(database_);
  tracing.record("n", 0, "kept", 1);
  tracing.close();
  tracing.record("n", 0, "late", 1);
  EXPECT_EQ(tracing.get_collection(0).size(), 1);
  EXPECT_EQ(tracing.dropped(), 1);
}

TEST(ProfilingContextTest, RefusesANumberThatIsNoType) {
  const ProfilingContext context;
  EXPECT_THROW(context.get_statistics(ProfilingBatchStatType{3}), Error);
  EXPECT_THROW(context.get_statistics(ProfilingBatchStatType{-1}), Error);
}

}  // namespace
}  // namespace profdb
