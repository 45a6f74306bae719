#pragma once

#include <string_view>

#include "db/store/writer/records.h"
#include "gpu/cubin/kernel_resources.h"

namespace profdb::ingest::compiled {

inline db::Traits traits() { return {.profiler = "the compiler", .is_suite = true, .is_compiled = true}; }

/// With what both a cubin and a log of ptxas tell. `architecture` is 86 for sm_86.
db::Action action_of(int architecture, const cubin::KernelResources& kernel);

/// `name` is one of gpu::code.
void add_metric(db::Action& action, std::string_view name, Value value);

}  // namespace profdb::ingest::compiled
