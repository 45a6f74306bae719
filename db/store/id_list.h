#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

namespace profdb::db {

/// Integers as one value, for `IN (SELECT value FROM json_each(?))`.
template <class Integers>
std::string json_ids(const Integers& ids) {
  return fmt::format("[{}]", fmt::join(ids, ","));
}

}  // namespace profdb::db
