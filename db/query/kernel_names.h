#pragma once

// The database's kernels, as people name them.

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "gpu/kernel_name.h"
#include "profdb/ids.h"

namespace profdb::db {

/// The kernels that a user's text picks (see gpu::KernelPattern), in the order of their ids.
std::vector<KernelId> matching_kernels(Connection& db, std::string_view text);
/// Likewise, but throws NotFound, with similar names, if there is none.
std::vector<KernelId> find_kernels(Connection& db, std::string_view text);

gpu::KernelName read_kernel_name(Connection& db, KernelId kernel, std::span<const Alias> aliases = {});

/// Labels that tell these kernels apart, and that find_kernels() accepts. An id may occur several times.
std::map<KernelId, std::string> label_kernels(Connection& db, std::span<const KernelId> kernels);
std::map<KernelId, std::string> label_all_kernels(Connection& db);

/// A warning for each alias with a side that names no kernel or event in the whole database. A project's
/// settings keep the aliases of old renames, which the runs at hand need not have.
std::vector<std::string> alias_warnings(Connection& db, std::span<const Alias> aliases);

/// Gives a name the operator that it had in this run's traces, and tells whether it communicates there or
/// fits one of the user's patterns. Until then, it has the operator of its newest trace.
void add_trace_facts(Connection& db, RunId run, KernelId kernel, std::span<const std::string> communication,
                     gpu::KernelName& name);

// For these two, empty text picks every kernel.
std::optional<RunId> newest_run_with(Connection& db, std::string_view kernel);
std::size_t traced_launches(Connection& db, RunId run, std::string_view kernel);

}  // namespace profdb::db
