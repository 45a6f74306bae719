#include "report/page/documents/documents.h"

#include <map>

#include "base/fail.h"
#include "db/objects/object_store.h"
#include "report/results/results.h"

namespace profdb::report::page {
namespace {

Json diff_document(const Context& context, const Request& request) {
  const std::string code = request.text("code");
  const DiffOptions options{.all = request.has("all"), .sass = code == "sass", .source = code == "source"};
  return json_of(
      diff(context.database, request.required("baseline"), request.required("candidate"), options));
}

Json timeline_document(const Context& context, const Request& request) {
  constexpr std::int64_t kRowsInEachList = 30;
  const AliasOptions aliases{context.options.matching.config, context.options.matching.aliases};
  return json_of(
      timeline(context.database, {.run = request.text("run"), .limit = kRowsInEachList, .aliases = aliases}));
}

}  // namespace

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

}  // namespace profdb::report::page
