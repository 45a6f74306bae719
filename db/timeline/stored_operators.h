// What the traces of a run say about its operators.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "db/summary/durations.h"
#include "gpu/operator.h"
#include "gpu/peaks.h"
#include "profdb/ids.h"

namespace profdb::db {

/// A row of the view `operator_times`.
struct OperatorRow {
  std::int64_t operator_id = 0;
  gpu::Operator op;
  gpu::CallSite site;
  std::string called_as;
  ReportId report{};
  std::optional<std::int64_t> device_id;
  const gpu::Peaks* peaks = nullptr;  ///< Null if unknown.
  std::int64_t launches = 0;
  double gpu_ns = 0;
  bool communicates = false;      ///< For most of its time.
  bool copies_with_host = false;  ///< Likewise.
  bool uses_tf32 = false;
  Durations durations;  ///< The GPU time of each call.

  std::int64_t site_id = 0;  ///< 0 for none.

  double calls() const { return static_cast<double>(durations.count()); }
  /// That of the operator, or "tf32".
  std::string_view precision() const;
  /// Of one call. Empty where the GPU's peaks are unknown, or are not what limits it.
  std::optional<gpu::LeastTime> least_time() const;
};

bool has_operators(Connection& db, RunId run);

/// Whether an operator has this name, and no kernel.
bool is_operator(Connection& db, std::string_view name);

/// By trace, then by first call.
std::vector<OperatorRow> read_operators(Connection& db, RunId run);

/// For each `operator_id`, the kernels that it launched.
std::multimap<std::int64_t, KernelId> kernels_of_operators(Connection& db, RunId run);

/// Elementwise operators that ran one after another on tensors of one size.
struct OperatorChain {
  std::string operators;  ///< "aten::mul, aten::add"
  double elements = 0;
  gpu::CallSite site;
  double count = 0;
  double gpu_ns = 0;
  double saving_ns = 0;  ///< If they were one kernel.
};

std::vector<OperatorChain> read_chains(Connection& db, RunId run);

}  // namespace profdb::db
