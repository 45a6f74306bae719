#pragma once

// A build changes few of a library's cubins. The others need not be disassembled again.

#include <map>
#include <utility>
#include <vector>

#include "db/store/connection.h"
#include "db/store/writer/records.h"

namespace profdb::db {

using StoredModules = std::map<Digest, StoredModule>;

/// By the digests of their cubins: those of the newest few runs of compiled code, if they were disassembled.
StoredModules recent_modules(Connection& db);

/// Adds its kernels to a report, from `idx` on. Returns the kernel and the device of each.
std::vector<std::pair<std::int64_t, std::int64_t>> copy_module(Connection& db, const StoredModule& module,
                                                               ReportId report, std::size_t idx);

}  // namespace profdb::db
