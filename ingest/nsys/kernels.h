#pragma once

#include "ingest/nsys/launch_table.h"

namespace profdb::ingest::nsys {

/// The actions of the launches in `table`, and the export's NVTX events, in the order of time.
void read_launches_and_ranges(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics,
                              LaunchTable& table, const RecordHandler& send);

}  // namespace profdb::ingest::nsys
