#include "db/store/empty_log.h"

#include <chrono>

#include "db/store/open_file.h"

namespace profdb::db {

void empty_log(const std::filesystem::path& database) noexcept try {
  // The other processes of a cancelled job are doing the same just now.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  const StopWaiting soon([&] { return std::chrono::steady_clock::now() > deadline; });
  OpenFile file(database, OpenMode::Write);
  file.database().tryExec("PRAGMA journal_size_limit = 0; PRAGMA wal_checkpoint(TRUNCATE)");
  file.keep_side_files();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): as for a user who may only read
}

}  // namespace profdb::db
