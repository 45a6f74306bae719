#include "report/output_file.h"

#include "base/fail.h"
#include "db/objects/object_store.h"

namespace profdb::report {

void check_output_file(const Database& database, const std::filesystem::path& file) {
  std::error_code ignored;
  if (equivalent(file, db::connection_of(database).path(), ignored)) {
    fail(ErrorKind::InvalidArgument, "{} is the database; give the output another name", file.string());
  }
  if (is_directory(file, ignored)) {
    fail(ErrorKind::InvalidArgument, "cannot write {}: it is a folder; name a file", file.string());
  }
  if (file.has_parent_path() && !is_directory(file.parent_path(), ignored)) {
    fail(ErrorKind::NotFound, "cannot write {}: there is no folder {}", file.string(),
         file.parent_path().string());
  }
}

}  // namespace profdb::report
