#pragma once

#include <filesystem>
#include <memory>

#include "ingest/reader.h"

namespace profdb::ingest::ncu {

/// Whether a file starts like a Nsight Compute report, plain or compressed.
bool is_report(const std::filesystem::path& path);

/// Whether a file is named like one.
bool has_report_extension(const std::filesystem::path& path);

/// With `partial`, a report that is cut short gives its complete launches instead of an error.
std::unique_ptr<Reader> open_report(const std::filesystem::path& path, bool partial);

}  // namespace profdb::ingest::ncu
