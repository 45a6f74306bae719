#pragma once

#include "db/store/connection.h"
#include "db/timeline/trace.h"
#include "profdb/ids.h"

namespace profdb::db {

// What stands for an operator, where work was launched outside of any.
inline constexpr std::string_view kNoOperator = "(no operator)";
inline constexpr std::string_view kNoOperatorInGraph = "(graph)";
inline constexpr std::string_view kNoOperatorCommunication = "(communication)";
inline constexpr std::string_view kNoLaunchingCall = "(launch not traced)";

/// Fills the tables `_operator_*` if the trace has operators, and `_traced_kernels` in any case.
void summarize_operators(Connection& db, ReportId report, const timeline::Trace& trace);

}  // namespace profdb::db
