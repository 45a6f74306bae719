#include "report/page/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "base/embedded_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "profdb/version.h"
#include "report/output_file.h"
#include "report/page/documents/parts.h"

namespace profdb {

std::span<const EmbeddedFile> report_files();

namespace report::page {
namespace {

constexpr std::size_t kMostDiffs = 10;

/// Empty for the library's licence on a system that does not keep one.
std::string_view file_named(std::string_view name) {
  const auto is_it = [&](const EmbeddedFile& file) {
    return std::filesystem::path(file.path).filename() == name;
  };
  const auto found = std::ranges::find_if(report_files(), is_it);
  return found == report_files().end() ? std::string_view() : found->text;
}

std::string html_with(const std::string& title, Json data) {
  data["title"] = title;
  data["version"] = version();
  // Only the template is searched for {{NAME}}, never what is put into it.
  std::string_view rest = file_named("index.html");
  std::string html;
  for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
    const std::size_t close = rest.find("}}", open);
    const std::string_view name = rest.substr(open + 2, close - open - 2);
    html += rest.substr(0, open);
    // Without "<", JSON cannot end its script element or open a comment in it.
    html += name == "data" ? replace_all(json_text(data), "<", "\\u003c") : std::string(file_named(name));
    rest.remove_prefix(close + 2);
  }
  return html.append(rest);
}

/// The documents behind a report's links, each with the request that the page makes for it.
Json linked_documents(const Context& context, const Content& content, const Json& traced_run) {
  Json documents = Json::array();
  const auto add = [&](std::string_view name, const Request& request) {
    documents.push_back({{"name", name},
                         {"parameters", request.parameters},
                         {"content", read_document(context, name, request)}});
  };
  const auto id = [](ActionId action) { return std::to_string(raw(action)); };

  std::set<ActionId> launches;
  std::size_t diffs = 0;
  for (const Kernel& kernel : content.kernels) {
    launches.insert(kernel.launches.begin(), kernel.launches.end());
    const KernelComparison& compared = content.comparison.kernels[kernel.compared];
    const std::optional<ActionId> before = compared.baseline ? compared.baseline->action : std::nullopt;
    if (!has_changed(compared) || !before || kernel.launches.empty() || ++diffs > kMostDiffs) continue;
    launches.insert(*before);
    add("diff", {{{"baseline", id(*before)}, {"candidate", id(kernel.launches.front())}}});
  }
  for (const ActionId action : launches) {
    for (const std::string_view name : {"launch", "metrics", "source"}) add(name, {{{"id", id(action)}}});
  }
  if (traced_run.is_null()) return documents;
  const auto run = traced_run.get<std::string>();
  add("timeline", {{{"run", run}}});
  return documents;
}

/// The files that a note or a rule's message can name.
std::vector<std::string> input_paths(const Context& context, const Comparison& comparison) {
  db::Connection& db = context.db();
  std::vector<std::string> paths = {db.path().string(), context.options.matching.config.string()};
  for (const Side* side : {&comparison.baseline, &comparison.candidate}) {
    for (const RunInfo& run : side->runs) {
      for (db::Rows row = db.query("SELECT path FROM reports WHERE run_id = ?", run.id); row.next();)
        paths.emplace_back(row.text(0));
    }
  }
  return paths;
}

}  // namespace

std::string report_html(const Database& database, const Content& content) {
  const Context context{database, content.options.comparing};
  Json data = overview_json(context, content);
  Json documents = linked_documents(context, content, data["tracedRun"]);
  data["documents"] = std::move(documents);
  replace_paths_by_names(data, input_paths(context, content.comparison));
  return html_with(content.options.title, std::move(data));
}

std::string explorer_html(const std::string& title) { return html_with(title, Json::object()); }

std::string as_control(std::string_view name, std::string_view value) {
  if (name == "all") return "“Every line”";
  if (name == "force") return "“Allow: everything”";
  if (name == "alias") return "`[[alias]]` in profdb.toml";
  if (name == "fail_on") return fmt::format("`fail_on = [\"{}\"]` in profdb.toml", value);
  if (name == "device") return "an option of `profdb ingest`";
  std::string label(name);
  label[0] = static_cast<char>(std::toupper(label[0]));
  if (!value.empty()) label += fmt::format(": {}", value == "'*'" ? "All" : value);
  return fmt::format(
      name == "rule" || name == "type" ? fmt::runtime("“{}” under Findings") : fmt::runtime("“{}”"), label);
}

}  // namespace report::page

Page make_report(const Database& database, const PageOptions& options) {
  const db::Transaction snapshot(db::connection_of(database), db::Transaction::Kind::Snapshot);
  report::page::Content content = report::page::gather(database, options);
  return {report::page::report_html(database, content), content.has_baseline, std::move(content.comparison)};
}

Page write_report(const Database& database, const std::filesystem::path& path, const PageOptions& options) {
  report::check_output_file(database, path);
  Page page = make_report(database, options);
  write_file(path, page.html);
  return page;
}

}  // namespace profdb
