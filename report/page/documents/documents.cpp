#include "report/page/documents/documents.h"

#include <map>

#include "base/fail.h"
#include "db/objects/object_store.h"

namespace profdb::report::page {

db::Connection& Context::db() const { return db::connection_of(database); }

Json read_document(const Context& context, std::string_view name, const Request& request) {
  static const std::map<std::string_view, Json (*)(const Context&, const Request&)> readers = {
      {"diff", diff_document},         {"findings", findings_document},   {"history", history_document},
      {"kernels", kernels_document},   {"launch", launch_document},       {"metrics", metrics_document},
      {"overview", overview_document}, {"runs", runs_document},           {"sass", sass_document},
      {"schema", schema_document},     {"source", source_document},       {"status", status_document},
      {"timeline", timeline_document}, {"operators", operators_document}, {"benchmarks", benchmarks_document},
      {"compiled", compiled_document}, {"steps", steps_document}};
  const auto reader = readers.find(name);
  if (reader == readers.end()) fail(ErrorKind::NotFound, "there is no document called '{}'", name);
  const db::Transaction snapshot(context.db(), db::Transaction::Kind::Snapshot);
  return reader->second(context, request);
}

}  // namespace profdb::report::page
