#pragma once

// What `profdb runs`, `profdb kernels` and `profdb actions` list, with the columns of their JSON.

#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/run_filter.h"

namespace profdb {

struct ListOptions {
  std::string kernel;  ///< Any text that picks kernels by name; for list_kernels(), also a part of a name.
  std::string run;     ///< A name, an id or "latest". By default all runs.
  std::vector<std::string> nvtx_include;
  std::vector<std::string> nvtx_exclude;
};

/// Oldest first.
QueryResult list_runs(const Database& database, const RunFilter& filter = {});
/// Most total time first.
QueryResult list_kernels(const Database& database, const ListOptions& options = {});
/// In the order of their runs and reports.
QueryResult list_actions(const Database& database, const ListOptions& options = {});

}  // namespace profdb
