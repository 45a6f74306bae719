#include "report/page/documents/documents.h"

#include <map>

#include "base/fail.h"
#include "db/objects/object_store.h"
#include "profdb/diff.h"
#include "profdb/timeline.h"
#include "report/results/results.h"

namespace profdb::report::page {

db::Connection& Context::db() const { return db::connection_of(database); }

Json read_document(const Context& context, std::string_view name, const Request& request) {
  static const std::map<std::string_view, Json (*)(const Context&, const Request&)> readers = {
      {"diff", diff_document},         {"findings", findings_document}, {"history", history_document},
      {"kernels", kernels_document},   {"launch", launch_document},     {"metrics", metrics_document},
      {"overview", overview_document}, {"runs", runs_document},         {"sass", sass_document},
      {"schema", schema_document},     {"source", source_document},     {"status", status_document},
      {"timeline", timeline_document}};
  const auto reader = readers.find(name);
  if (reader == readers.end()) fail(ErrorKind::NotFound, "there is no document called '{}'", name);
  const db::Transaction snapshot(context.db(), db::Transaction::Kind::Snapshot);
  return reader->second(context, request);
}

Json diff_document(const Context& context, const Request& request) {
  const std::string code = request.text("code");
  const DiffOptions options{.all = request.has("all"), .sass = code == "sass", .source = code == "source"};
  const Diff found =
      diff(context.database, request.required("baseline"), request.required("candidate"), options);
  return json_of(found);
}

Json timeline_document(const Context& context, const Request& request) {
  constexpr std::int64_t kRowsInEachList = 30;
  const Timeline found = timeline(
      context.database, {.run = request.text("run"),
                         .limit = kRowsInEachList,
                         .aliases = {context.options.matching.config, context.options.matching.aliases}});
  return json_of(found);
}

}  // namespace profdb::report::page
