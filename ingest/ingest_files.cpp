#include "db/objects/object_store.h"
#include "ingest/ingest.h"
#include "profdb/database.h"

namespace profdb {

std::vector<IngestResult> ingest_files(const Database& database,
                                       const std::vector<std::filesystem::path>& paths,
                                       const IngestOptions& options) {
  return ingest::ingest_paths(database.store().db(), paths, options);
}

}  // namespace profdb
