#include <algorithm>

#include "analysis/history/history.h"
#include "analysis/settings/options.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "db/objects/object_store.h"
#include "db/query/action_selection.h"
#include "db/query/kernel_names.h"

namespace profdb {
namespace {

std::string why_empty(db::Connection& db, const analysis::Settings& settings, std::string_view metric,
                      std::string_view kernel) {
  const db::ActionSelection selection{.nvtx = settings.nvtx};
  if (!selection.nvtx.empty() && !db::selects_any(db, selection)) return db::explain_no_match(db, selection);
  return fmt::format("no run has measured the {} of {}", metric, kernel.empty() ? "anything" : kernel);
}

}  // namespace

History history(const Database& database, const HistoryOptions& options) {
  if (options.last && *options.last < 1) {
    fail(ErrorKind::InvalidArgument, "{}: give a number of runs, 1 or more",
         option_name("last", std::to_string(*options.last)));
  }
  const analysis::Settings settings = analysis::settings_from(options.matching);
  const analysis::HistoryQuery query{options.kernel, options.metric, options.branch,
                                     static_cast<std::size_t>(options.last.value_or(0))};
  db::Connection& db = db::connection_of(database);
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  History found = analysis::read_history(db, query, settings);
  std::ranges::move(db::alias_warnings(db, settings.aliases), std::back_inserter(found.notes));
  if (found.series.empty()) found.notes.push_back(why_empty(db, settings, found.metric, options.kernel));
  return found;
}

}  // namespace profdb
