#include "cli/nvtx_option.h"

#include "cli/terminal.h"

namespace profdb::cli {

void NvtxOptions::add_to(Usage& usage) {
  usage.arguments.push_back({"--nvtx-include", &includes_,
                             "Only actions in this NVTX range: 'A/' is push/pop, 'A' is start/end. Repeat it "
                             "for alternatives.",
                             "FILTER"});
  usage.arguments.push_back(
      {"--nvtx-exclude", &excludes_, "Leave out actions in this NVTX range, even if included.", "FILTER"});
}

sql::NvtxFilter NvtxOptions::filter() const { return sql::NvtxFilter::parse(includes_, excludes_); }

bool NvtxOptions::explain_if_empty(db::Connection& db, std::optional<RunId> run) const {
  const db::ActionSelection selection{.run = run, .nvtx = filter()};
  if (selection.nvtx.empty() || db::selects_any(db, selection)) return false;
  notice(db::explain_no_match(db, selection));
  return true;
}

}  // namespace profdb::cli
