// The verbs that list what is stored. Their rows are read when they are printed.

#include "db/query/listings.h"

#include <fmt/format.h>

#include "db/objects/object_store.h"
#include "report/table.h"
#include "verbs/run_files.h"
#include "verbs/verb.h"

namespace profdb::verbs {
namespace {

template <class Options>
Outcome rows_from(const Database& database, const Options& options,
                  db::Listing (*listing_of)(const Database&, const Options&, Format)) {
  return {kDone, [=](report::Output& out, std::string_view name) {
            db::Connection& db = db::connection_of(database);
            const db::Listing listing = listing_of(database, options, format_named(name));
            if (report::print_rows(out, listing.start(db), format_named(name)) > 0) return;
            if (const auto why = db::why_nothing_matches(db, listing.selection)) out.notice(*why);
          }};
}

Action runs_verb(Usage& usage) {
  usage.describe("runs", "List the runs, oldest first.",
                 {"profdb runs", "profdb runs --branch main --format json"});
  auto& filter = usage.keep<RunFilter>();
  add_run_filter(usage, filter);
  return [&](Caller& caller) { return rows_from(caller.open(), filter, db::listing_of_runs); };
}

Action kernels_verb(Usage& usage) {
  usage.describe("kernels", "List the kernels, most total time first.",
                 {"profdb kernels", "profdb kernels gemm --run latest"});
  auto& options = usage.keep<ListOptions>();
  usage.add("TEXT", &options.kernel,
            "Only those that this names or that have it in their name, or those of this run.");
  usage.add("--run", &options.run, "Only this run: a name, an id, 'latest' or a file.", "RUN");
  add_nvtx_filters(usage, options.nvtx_include, options.nvtx_exclude);
  return [&](Caller& caller) {
    const Database database = open_for_kernel(caller, options.kernel, options.run);
    return rows_from(database, options, db::listing_of_kernels);
  };
}

Action actions_verb(Usage& usage) {
  usage.describe("actions", "List launches, with their durations and NVTX ranges.",
                 {"profdb actions --run latest", "profdb actions gemm",
                  "profdb actions --nvtx-include 'step/*/attention' --nvtx-exclude 'backward/'"});
  auto& options = usage.keep<ListOptions>();
  auto& explain = usage.keep<bool>();
  usage.add("KERNEL", &options.kernel, "Only this kernel, run or RUN:KERNEL; * stands for any text.");
  usage.add("--kernel", &options.kernel, "The same, as in the other commands.", "NAME");
  usage.add("--run", &options.run, "Only this run: a name, an id, 'latest' or a file.", "RUN");
  add_nvtx_filters(usage, options.nvtx_include, options.nvtx_exclude);
  usage.add("--explain", &explain, "Print the SQL instead, and its values on stderr.");
  return [&](Caller& caller) -> Outcome {
    const Database database = open_for_kernel(caller, options.kernel, options.run);
    if (!explain) {
      return rows_from<ListOptions>(database, options,
                                    [](const Database& from, const ListOptions& given, Format format) {
                                      return db::listing_of_actions(from, given, format);
                                    });
    }
    const db::Listing listing = db::listing_of_actions(database, options, format_named(caller.format), true);
    return {kDone, [listing](report::Output& out, std::string_view /*format*/) {
              out.print(listing.sql + ";\n");
              for (int position = 1; const Cell& value : listing.values) {
                const auto* name = std::get_if<std::string>(&value);
                out.notice(fmt::format("?{} = {}", position++,
                                       name ? *name : std::to_string(std::get<std::int64_t>(value))));
              }
            }};
  };
}

}  // namespace

std::vector<Verb> listing_verbs() { return {runs_verb, kernels_verb, actions_verb}; }

}  // namespace profdb::verbs
