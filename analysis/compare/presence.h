#pragma once

// How a kernel ran on each side, apart from any verdict.

#include "analysis/compare/kernel.h"

namespace profdb::analysis {

Presence presence_of(const Track& track);

bool shape_changed(const Presence& before, const Presence& after);

}  // namespace profdb::analysis
