#pragma once

// Only Nsight Systems can read its own .nsys-rep files, so its `nsys` program is asked to export them.

#include <filesystem>
#include <memory>
#include <string_view>

#include "ingest/reader.h"

namespace profdb::ingest {

/// By its extension or its first bytes.
bool is_nsys_report(const std::filesystem::path& path, std::string_view start);

/// Whether an export is of the report as that is now, and not of an earlier one with its name.
bool is_export_of(const std::filesystem::path& report, const std::filesystem::path& file);

/// The export is temporary. Without `nsys` on PATH, the reader fails with the command to run elsewhere.
std::unique_ptr<Reader> open_nsys_report(const std::filesystem::path& path);

}  // namespace profdb::ingest
