#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/cell.h"
#include "profdb/error.h"
#include "profdb/ids.h"
#include "profdb/ingest.h"
#include "profdb/nvrules.h"

namespace profdb {

namespace db {
class ObjectStore;
struct Internals;
}  // namespace db

/// A row of the `runs` view, with its tags. Empty text means "not given".
struct Run {
  RunId id{};
  std::string name;
  std::string commit;
  std::string branch;
  std::string time;
  std::map<std::string, std::string> tags;
};

/// A row of the `reports` view.
struct Report {
  ReportId id{};
  RunId run_id{};
  std::string path;
  std::string format;
  std::string tool_version;
};

struct QueryResult {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// An open database. Its copies and the objects that it hands out share one connection, which closes with the
/// last of them; use them from one thread at a time. Other threads and processes may open the same file.
/// Every failure is thrown as profdb::Error.
class Database {
 public:
  enum class Access {
    Read,    ///< An existing database, which this object cannot change.
    Create,  ///< A missing database is created.
    Write,   ///< An existing database, which this object can change.
  };

  static Database open(const std::filesystem::path& path, Access access = Access::Read);
  /// An empty, private database, which leaves nothing behind.
  static Database temporary();

  /// In the order of history: by time, then by id.
  std::vector<Run> runs() const;
  /// All reports, or those of one run, in the order of their ids.
  std::vector<Report> reports(std::optional<RunId> run = std::nullopt) const;
  /// The run with this name, else with this id, else for "latest" the newest and for "latest~1" the one
  /// before.
  RunId find_run(std::string_view name) const;

  std::shared_ptr<IContext> report(ReportId id) const;
  std::shared_ptr<IAction> action(ActionId id) const;

  /// One statement of read-only SQL, or the name of a named query. Parameters go by name without the ':';
  /// those written `?` are "1", "2" and so on.
  QueryResult query(std::string_view sql, const std::map<std::string, Cell>& parameters = {}) const;

 private:
  friend struct db::Internals;
  explicit Database(std::shared_ptr<db::ObjectStore> store) : store_(std::move(store)) {}

  std::shared_ptr<db::ObjectStore> store_;
};

/// Stores files, and the input files below folders, in a database opened with Access::Create. A bad file is a
/// result, not an exception, and nothing of it is stored.
std::vector<IngestResult> ingest_files(const Database& database,
                                       const std::vector<std::filesystem::path>& paths,
                                       const IngestOptions& options = {});

}  // namespace profdb
