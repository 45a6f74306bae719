#pragma once

// Which kernel of a run is being tuned, and what it was in the runs before.

#include <vector>

#include "db/kernels/selection.h"
#include "db/store/connection.h"

namespace profdb::analysis {

/// A kernel's launches in one run.
struct TunedKernel {
  RunId run{};
  KernelId id{};
  ActionId longest{};
  double duration_ns = 0;  ///< Of that one.
  std::size_t launches = 0;
  double total_ns = 0;
  std::string name;
  std::string signature;
  std::string device;
  std::string program;
  std::string version;  ///< Differs where the name, the code or the launch shape does.
  bool has_counters = false;
  bool is_named_otherwise = false;  ///< Its name has nothing in common with that of the next step.
};

/// Neither a library's kernel nor one that sets up data.
bool can_be_edited(const TunedKernel& kernel);

/// Most time first.
std::vector<TunedKernel> kernels_by_time(db::Connection& db, RunId run);

/// The one that takes most time, of those that the user can edit and, if there are any, has just edited.
TunedKernel kernel_that_matters(db::Connection& db, RunId run);

/// The newest first.
std::vector<TunedKernel> earlier_steps(db::Connection& db, const kernels::Selection& selection,
                                       TunedKernel kernel);

}  // namespace profdb::analysis
