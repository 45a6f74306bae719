#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "ingest/reader.h"

namespace profdb::ingest::nsys {

/// Reads what `nsys export --type sqlite` writes. Its scan() refuses any other SQLite file.
std::unique_ptr<Reader> make_reader(const std::filesystem::path& path);

/// Whether an SQLite file that was found in a folder is such an export, or too damaged to tell.
bool may_be_export(const std::filesystem::path& path);

/// The UUID of the profiling session. Empty for the exports of old versions, and for other files.
std::string session_id(const std::filesystem::path& path);

}  // namespace profdb::ingest::nsys
