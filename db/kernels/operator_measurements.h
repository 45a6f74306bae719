#pragma once

#include "db/kernels/measurements.h"

namespace profdb::kernels {

/// A run's operators or modules, as parts that still have to be added up by their identity. A "launch" of an
/// operator is one call, and one of a module is its own time in one step. Communication waits for other
/// ranks, so it is never part of a module. Work whose launch was not traced is left out.
Measurements measure_operators(db::Connection& db, Catalog& catalog, RunId run, GroupBy by);

/// The name of the module or class in which a row's time counts.
std::string module_key(const std::string& module, GroupBy by);

}  // namespace profdb::kernels
