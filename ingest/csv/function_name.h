#pragma once

#include <string_view>

namespace profdb::ingest::csv {

/// The name that a report has beside a signature: "gemm" for "void lib::gemm<Tile<64>>(float *)".
std::string_view function_name(std::string_view demangled);

}  // namespace profdb::ingest::csv
