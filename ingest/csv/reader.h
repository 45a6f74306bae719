#pragma once

#include <iosfwd>
#include <memory>
#include <string_view>

#include "ingest/reader.h"

namespace profdb::ingest::csv {

/// Reads what `ncu --csv` prints. The stream must be able to seek: the number format takes a pass of its own.
std::unique_ptr<Reader> make_reader(std::unique_ptr<std::istream> input, const IngestOptions& options);

/// Whether such a table begins within the first 4 MiB.
bool has_table(std::istream& input);

/// Whether a file that was found in a folder holds the profiler's CSV, or was meant to. The extension is in
/// lower case.
bool is_profiler_output(std::istream& input, std::string_view extension);

}  // namespace profdb::ingest::csv
