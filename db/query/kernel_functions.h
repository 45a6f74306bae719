#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "db/store/connection.h"

namespace profdb::sql {

/// kernel_matches(kernel_id, text): whether a user's text picks that kernel, as in every command. NULL picks
/// all. stable_kernel_name(name, demangled_name, mangled_name): what `actions.stable_name` holds.
/// kernel_label(kernel_id): a short name that tells it from all other kernels, and that picks it again.
/// text_key(text, ...): as below; NULL counts as empty.
void register_kernel_functions(db::Connection& db);

/// A hash of some texts that is the same on every machine, and so may be stored.
std::int64_t text_key(const std::vector<std::string_view>& texts);

}  // namespace profdb::sql
