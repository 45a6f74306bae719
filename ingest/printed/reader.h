#pragma once

#include <iosfwd>
#include <memory>

#include "db/store/traits.h"
#include "ingest/diagnostics.h"
#include "ingest/printed/launch.h"
#include "ingest/reader.h"

namespace profdb::ingest {

/// Starts a pass. With `allow_cut`, a file that breaks off ends before the launch that it breaks off in.
using OpenLaunches = std::unique_ptr<LaunchSource> (*)(std::istream& input, bool allow_cut,
                                                       Diagnostics& diagnostics);

/// The stream must be able to seek: the number format takes a pass of its own.
std::unique_ptr<Reader> make_printed_reader(std::string_view format, OpenLaunches open,
                                            std::unique_ptr<std::istream> input,
                                            const IngestOptions& options);

}  // namespace profdb::ingest
