#pragma once

// Reads back what ingest stored of a report, in the form that the writer was given, so that it can be
// exported. Metrics and NVTX ranges are read through IAction.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/objects/action_ref.h"
#include "db/store/writer/records.h"

namespace profdb::db {

struct ArchivedReport {
  ReportInfo info;  ///< Its format, time, command line, properties, and whether it is partial.
  std::string run;
  std::optional<std::string> machine;  ///< Nothing if format 1 stored the report.
  bool thinned = false;
  bool had_unknown_results = false;
};

struct ArchivedAction {
  Action action;  ///< Without metrics, NVTX ranges, sections and code.
  std::int64_t kernel_id = 0;
  std::string kept_fields;
  std::vector<std::string> sections;  ///< The definition of each.
  std::vector<std::int64_t> module_ids;
};

struct ArchivedModule {
  std::uint32_t sm_version = 0;
  std::string cubin;
  std::string kept_fields;
  std::vector<cubin::Placement> functions;
  std::map<std::string, std::string> files;
};

/// Each needs a row that exists.
ArchivedReport read_archived_report(Connection& db, ReportId id);
ArchivedAction read_archived_action(const ActionRef& ref);
ArchivedModule read_archived_module(Connection& db, std::int64_t module_id);

}  // namespace profdb::db
