#pragma once

// The JSON that the page's views draw; web/documents.ts has the fields. The server sends a document when a
// view asks for it, and a report holds those of its views. For .cpp files only, like json_values.h.

#include <string_view>

#include "db/store/connection.h"
#include "profdb/compare.h"
#include "report/json_values.h"
#include "report/page/request.h"

namespace profdb::report::page {

/// What a document is read from.
struct Context {
  const Database& database;
  const CompareOptions& options;

  db::Connection& db() const;
};

/// Reads it in one snapshot. Throws NotFound for a name that is no document's.
Json read_document(const Context& context, std::string_view name, const Request& request);

Json benchmarks_document(const Context& context, const Request& request);
Json compiled_document(const Context& context, const Request& request);
Json diff_document(const Context& context, const Request& request);
Json findings_document(const Context& context, const Request& request);
Json history_document(const Context& context, const Request& request);
Json kernels_document(const Context& context, const Request& request);
Json launch_document(const Context& context, const Request& request);
Json metrics_document(const Context& context, const Request& request);
Json operators_document(const Context& context, const Request& request);
Json overview_document(const Context& context, const Request& request);
Json runs_document(const Context& context, const Request& request);
Json sass_document(const Context& context, const Request& request);
Json schema_document(const Context& context, const Request& request);
Json source_document(const Context& context, const Request& request);
Json status_document(const Context& context, const Request& request);
Json steps_document(const Context& context, const Request& request);
Json timeline_document(const Context& context, const Request& request);

}  // namespace profdb::report::page
