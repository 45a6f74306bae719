// nvdisasm takes a second for a megabyte of code, and commands that only read never write to the database. So
// its listings are kept in the user's cache folder. Where that cannot be used, nothing is kept.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/digest.h"

namespace profdb::cubin {

std::optional<std::string> cached_listing(const Digest& key);

/// The listings that were used least recently make room.
void cache_listing(const Digest& key, std::string_view listing);

}  // namespace profdb::cubin
