#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace profdb {

/// Seconds since 1970 as "2025-03-04T22:20:08Z". Databases keep times so: they sort as text, and SQLite's
/// date functions read them.
std::string format_time(std::int64_t unix_seconds);

/// Reads ISO 8601 as people and git print it: "2025-03-04", "2025-03-04 22:20",
/// "2025-03-04T22:20:08.5+01:00". A time with no zone is UTC. Throws for anything else.
std::int64_t parse_time(std::string_view text);

std::int64_t current_time();

}  // namespace profdb
