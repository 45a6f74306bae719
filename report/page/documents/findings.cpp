#include "analysis/findings/finding_text.h"
#include "analysis/sides/runs.h"
#include "report/page/content.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::int64_t kFirstFindings = 25;

/// The command's row, with the links of its message and all its lines.
Json finding_json(const FindingRow& row) {
  const auto piece = [](const analysis::MessagePiece& it) -> Json {
    return {{"text", it.text}, {"url", it.url}};
  };
  const auto line = [](const MarkedLine& it) -> Json { return {{"file", it.file}, {"line", it.line}}; };
  Json json = json_of(row);
  json["pieces"] = array_of(analysis::split_message(row.finding.message), piece);
  json["lines"] = array_of(row.finding.lines, line);
  json.erase("message");
  return json;
}

}  // namespace

Json findings_json(const Findings& found, const std::string& lack_of_counters) {
  std::size_t count = 0;  // also those beyond the limit
  for (const auto& [status, those] : found.counts) count += those;
  const bool is_lacking = found.findings.empty() && !lack_of_counters.empty();
  return {{"findings", array_of(rows_of(found), finding_json)},
          {"count", count},
          {"notes", is_lacking ? std::vector{lack_of_counters} : found.notes}};
}

Json findings_document(const Context& context, const Request& request) {
  FindingsOptions options{.run = request.text("run"), .baseline = request.text("baseline")};
  if (request.has("kernel")) options.kernels = {request.text("kernel")};
  if (request.has("rule")) options.rules = {request.text("rule")};
  if (request.has("type")) options.types = {request.text("type")};
  options.dates = options.run.empty() && options.baseline.empty();  // they take reading all of history
  options.limit = request.number("limit").value_or(kFirstFindings);
  const Findings found = listed_findings(context.database, options, context.options.matching);

  db::Connection& db = context.db();
  Json json = findings_json(found, "");
  json["runs"] = Json::object();
  for (const Finding& it : found.findings) {
    for (const RunInfo& run :
         analysis::select_runs(db, "WHERE name IN (?, ?, ?)", it.first_seen, it.last_seen, it.fixed_in))
      json["runs"][run.name] = run_json(run);
  }
  json["firstTime"] = db.find<std::string>("SELECT min(time) FROM runs").value_or("");
  json["lastTime"] = db.find<std::string>("SELECT max(time) FROM runs").value_or("");
  return json;
}

}  // namespace profdb::report::page
