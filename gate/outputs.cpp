#include "gate/outputs.h"

#include <set>

#include "base/fail.h"
#include "base/output_file.h"
#include "db/objects/object_store.h"
#include "report/output_file.h"
#include "report/page/page.h"

namespace profdb::gating {

void check_outputs(const Database& database, const GateOptions& options) {
  std::set<std::filesystem::path> files;
  for (const std::filesystem::path& file : {options.markdown, options.junit, options.html}) {
    if (file.empty()) continue;
    report::check_output_file(database, file);
    if (!files.insert(absolute(file).lexically_normal()).second) {
      fail(ErrorKind::InvalidArgument, "{} is named for two formats; give each its own file", file.string());
    }
  }
}

void write_outputs(const Database& database, const GateOptions& options, const analysis::Settings& settings,
                   const Comparison& comparison, const analysis::NamedRuns& baseline) {
  if (!options.markdown.empty()) write_file(options.markdown, to_string(comparison, Format::Markdown));
  if (!options.junit.empty()) write_file(options.junit, to_junit(comparison));
  if (options.html.empty()) return;

  const bool is_branch = baseline.kind == "branch" && !baseline.commits.empty();
  const db::Transaction snapshot(db::connection_of(database), db::Transaction::Kind::Snapshot);
  // Where nothing was measured, the gated metric may be one that the database has never seen.
  const analysis::Settings& shown = comparison.candidate.runs.empty() ? analysis::Settings() : settings;
  const PageOptions page{.branch = is_branch ? baseline.name : "", .comparing = options.comparing};
  write_file(options.html, report::page::report_html(
                               database, report::page::gather(database, page, shown, comparison, true)));
}

}  // namespace profdb::gating
