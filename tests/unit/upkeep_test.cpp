#include "profdb/upkeep.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "profdb/profiling_context.h"

namespace profdb {
namespace {

namespace fs = std::filesystem;

class Upkeep : public testing::Test {
 protected:
  Upkeep() {
    fs::remove_all(folder);
    fs::create_directories(folder);
    ProfilingContext context;
    context.save(path, {.name = "old", .time = "2020-01-01", .tags = {{"keep", "no"}}});
    context.save(path, {.name = "new", .tags = {{"keep", "no"}}});
  }
  ~Upkeep() override { fs::remove_all(folder); }

  const fs::path folder = fs::path(testing::TempDir()) / ("profdb-upkeep-" + std::to_string(getpid()));
  const fs::path path = folder / "profdb.sqlite";
};

TEST_F(Upkeep, ARemovedRunComesBackFromABackup) {
  const Database database = Database::open(path, Database::Access::Write);
  const Backup copy = backup(database, folder / "copy.sqlite");
  const RunFilter filter{.tags = {{"keep", "no"}}, .older_than = "1y"};
  EXPECT_EQ(remove(database, {.filter = filter}).runs, std::vector<std::string>{"old"});
  EXPECT_TRUE(select_runs(database, filter).empty());

  EXPECT_EQ(merge(database, {copy.path}).databases.at(0).runs.at(0).status, MergedRun::Status::Removed);
  EXPECT_TRUE(merge(database, {copy.path}, {.restore = true}).is_complete());
  EXPECT_EQ(select_runs(database, filter).size(), 1U);
  EXPECT_EQ(to_string(check(database)), "ok\n");
}

TEST_F(Upkeep, OnlyADatabaseThatIsOpenToChangeIsChanged) {
  EXPECT_THROW(edit(Database::open(path), "old", {.name = "older"}), Error);
  EXPECT_THROW(Database::open(folder / "missing.sqlite", Database::Access::Write), Error);
  EXPECT_EQ(edit(Database::open(path, Database::Access::Write), "old", {.name = "older"}).run, "older");
}

}  // namespace
}  // namespace profdb
