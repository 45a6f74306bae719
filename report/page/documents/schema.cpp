// The public views with their comments, and the named queries: what the SQL console has at hand.

#include "schema/schema.h"

#include "base/text.h"
#include "report/page/documents/documents.h"
#include "sql/named_queries.h"

namespace profdb::report::page {
namespace {

/// A view's comment stands above it, and a column's follows its name:
///
///   -- The tags of each run.
///   CREATE VIEW run_tags AS
///   SELECT
///     run_id,  -- The run.
void add_views(std::string_view script, Json::array_t& views) {
  constexpr std::string_view kCreate = "CREATE VIEW ";
  std::vector<std::string> above;
  for (const std::string_view line : split(script, '\n')) {
    const std::size_t dashes = line.find("--");
    const std::string_view comment = dashes == std::string_view::npos ? "" : trim(line.substr(dashes + 2));
    if (dashes == 0) {
      above.emplace_back(comment);
      continue;
    }
    std::string_view code = trim(line.substr(0, dashes));
    if (code.starts_with(kCreate)) {
      const std::string_view name = split(code.substr(kCreate.size()), ' ').front();
      views.push_back({{"name", name}, {"summary", join(above, " ")}, {"columns", Json::array()}});
    } else if (!code.empty() && !comment.empty() && !views.empty()) {
      if (code.ends_with(',')) code.remove_suffix(1);
      views.back()["columns"].push_back(
          {{"name", code.substr(code.find_last_of(" .") + 1)}, {"meaning", comment}});
    }
    above.clear();
  }
}

Json query_json(const sql::NamedQuery& query) {
  const auto parameter = [](const sql::NamedQuery::Parameter& it) -> Json {
    return {{"name", it.name}, {"byDefault", it.default_value}, {"help", it.help}};
  };
  return {{"name", query.name},
          {"summary", query.summary},
          {"sql", query.sql},
          {"parameters", array_of(query.parameters, parameter)}};
}

}  // namespace

Json schema_document(const Context& /*context*/, const Request& /*request*/) {
  Json::array_t views;
  for (const EmbeddedFile& file : view_files()) add_views(file.text, views);
  std::erase_if(views, [](const Json& view) { return view["name"].get<std::string>().starts_with('_'); });
  return {{"views", std::move(views)}, {"queries", array_of(sql::named_queries(), query_json)}};
}

}  // namespace profdb::report::page
