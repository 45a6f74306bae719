#pragma once

// Only Nsight Systems can read its own .nsys-rep files, so its `nsys` program is asked to export them.

#include <filesystem>

namespace profdb::ingest::nsys {

bool has_report_extension(const std::filesystem::path& path);

/// Whether an export is of the report as that is now, and not of an earlier one with its name.
bool is_export_of(const std::filesystem::path& report, const std::filesystem::path& file);

/// Makes the folder, and returns the export in it. Without `nsys` on PATH, fails with the command to run
/// elsewhere.
std::filesystem::path export_report(const std::filesystem::path& report, const std::filesystem::path& folder);

}  // namespace profdb::ingest::nsys
