#pragma once

// The pieces that several documents hold.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/utilization.h"
#include "profdb/findings.h"
#include "profdb/history.h"
#include "report/page/documents/documents.h"
#include "report/results/results.h"

namespace profdb::report::page {

struct Content;

Json overview_json(const Context& context, const Content& content);
/// The command's JSON without its kernels, and with its totals, operators and obstacles as it prints them.
Json verdict_json(db::Connection& db, const Comparison& comparison);

Json run_json(const RunInfo& run);
/// With its tags, GPUs, note and problems.
Json whole_run_json(db::Connection& db, const RunInfo& run);
/// A short text by which an address names it.
std::string key_of_subject(const Subject& subject);
/// An object for each row, with the names of its columns.
Json objects_json(db::Rows rows);
/// Without its series.
Json history_json(const History& history);
Json series_json(const Series& series);
Json cell_json(const Cell& cell);

/// Each is null where the report lacks what it needs.
Json roofline_json(const IAction& action);
Json bottleneck_json(const gpu::Utilization& use);

/// `lack_of_counters` explains an empty list, if there is such a lack.
Json findings_json(const Findings& found, const std::string& lack_of_counters);

/// The server's, with the request's `by` and `allow`.
CompareOptions compare_options(const Context& context, const Request& request);
AliasOptions alias_options(const Context& context);

/// The run that the request names, or else the newest that has a format with this trait: "is_benchmark".
RunInfo run_with(const Context& context, const Request& request, std::string_view trait);
/// The names of the newest such runs.
std::vector<std::string> runs_with(db::Connection& db, std::string_view trait);

/// The launch that a parameter names by its id. Throws NotFound if there is none.
ActionId action_of(const Context& context, const Request& request, const std::string& parameter = "id");

/// Of a kernel that the report has; on this GPU, if one is given.
ActionId longest_launch(db::Connection& db, ReportId report, KernelId kernel, const std::string& device = {});

/// Why runs that Nsight Compute had no part in lack a roofline, source and advice on kernels; else empty.
std::string lack_of_counters(db::Connection& db, std::span<const RunInfo> runs);
std::string why_no_roofline(const std::string& lack);

}  // namespace profdb::report::page
