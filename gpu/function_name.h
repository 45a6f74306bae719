#pragma once

#include <string_view>

namespace profdb::gpu {

/// The name that a report has beside a signature: "gemm" for "void lib::gemm<Tile<64>>(float *)".
std::string_view function_name(std::string_view demangled);

/// Whether the GUI has replaced the end of a long name by "..".
inline bool is_cut_short(std::string_view name) { return name.ends_with(".."); }

}  // namespace profdb::gpu
