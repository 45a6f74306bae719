#pragma once

// Muted kernels and accepted regressions.

#include <string>

#include "analysis/compare/kernel.h"

namespace profdb::analysis {

bool is_muted(const Settings& settings, const KernelName& name);

/// What `gate` stores, in the tag kAcceptedTag, of an entry that excused its build.
std::string id_of(const Acceptance& acceptance);

struct Excuse {
  const Acceptance* acceptance = nullptr;  ///< Null if no entry fits.
  std::string spent_by;                    ///< The run that used it up; empty if it holds.

  bool holds() const { return acceptance != nullptr && spent_by.empty(); }
};

/// For a kernel that takes part in a change, which is worse by the fraction `loss`.
Excuse find_excuse(const Context& context, const KernelName& name, std::string_view metric, double loss,
                   const Samples& samples);

/// Marks the runs that an entry names for this kernel.
void mark_named_levels(const Context& context, const KernelName& name, Samples& samples);

/// Also the rises that an entry has excused. None of them is noise.
void mark_accepted_levels(const Context& context, const KernelName& name, Samples& samples);

}  // namespace profdb::analysis
