#pragma once

// The pieces that several documents hold.

#include <span>
#include <string>

#include "gpu/utilization.h"
#include "profdb/findings.h"
#include "profdb/history.h"
#include "report/page/documents/documents.h"
#include "report/results/results.h"

namespace profdb::report::page {

struct Content;

Json overview_json(const Context& context, const Content& content);

Json run_json(const RunInfo& run);
/// Without its series.
Json history_json(const History& history);
Json series_json(const Series& series);
Json cell_json(const Cell& cell);

/// Each is null where the report lacks what it needs.
Json roofline_json(const IAction& action);
Json bottleneck_json(const gpu::Utilization& use);

/// `lack_of_counters` explains an empty list, if there is such a lack.
Json findings_json(const Findings& found, const std::string& lack_of_counters);

/// The launch that a parameter names by its id. Throws NotFound if there is none.
ActionId action_of(const Context& context, const Request& request, const std::string& parameter = "id");

/// Why runs that Nsight Compute had no part in lack a roofline, source and advice on kernels; else empty.
std::string lack_of_counters(db::Connection& db, std::span<const RunInfo> runs);
std::string why_no_roofline(const std::string& lack);

}  // namespace profdb::report::page
