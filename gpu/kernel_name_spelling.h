#pragma once

// Rewrites of a demangled signature. All but the first take what the first gives.

#include <string>
#include <string_view>

namespace profdb::gpu {

/// Demanglers, and versions of one, spell the same signature in different ways. This gives one of them, with
/// no return type and few spaces: "lib::k<1,64>(const float*)".
std::string in_one_spelling(std::string_view signature);

/// Without the counters, hashes and versions that differ between builds.
std::string without_build_marks(std::string_view spelled);

std::string without_namespaces(std::string_view spelled);
std::string_view without_parameters(std::string_view spelled);

/// A symbol's signature. Where only its name can be read, the rest of the symbol stands for its arguments.
/// Other text stays as it is.
std::string demangle(std::string_view symbol);

/// Where the profiler demangled nothing, the symbol says more: it alone tells OpenACC's sigma_34_gpu from
/// sigma_34_gpu__red, and one overload from another.
std::string fullest_signature(std::string_view function, std::string_view demangled,
                              std::string_view mangled);

}  // namespace profdb::gpu
