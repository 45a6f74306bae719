#pragma once

// Files that people try, and that profdb cannot use. Naming one saves its owner a search.

#include <filesystem>
#include <string>
#include <string_view>

namespace profdb::ingest {

inline constexpr std::string_view kWhatIsRead =
    "profdb reads Nsight Compute's reports, CSV and console output, Nsight Systems' reports and SQLite "
    "exports, the PyTorch profiler's traces, benchmark results, compiled CUDA code and logs of `ptxas -v`";

struct OtherFormat {
  std::string_view name;  ///< "nvprof output"
  std::string_view advice;
};

/// Throws, unless it is null.
void refuse(const OtherFormat* format);

/// From the start of a file that is in no format of ours. Null for a text of an unknown kind.
const OtherFormat* other_format_of(std::string_view start);

/// Likewise, but it knows only the output of profilers.
const OtherFormat* other_format_of_text(std::string_view text);

/// Likewise for an SQLite file, which may be one of ours.
const OtherFormat* other_format_of_database(const std::filesystem::path& path);

/// The start of a file that may be gzipped. Throws where that is damaged.
std::string first_unpacked_bytes(const std::filesystem::path& path);

}  // namespace profdb::ingest
