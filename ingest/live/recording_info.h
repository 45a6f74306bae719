#pragma once

#include <string>

#include "db/records.h"

namespace profdb::ingest {

/// A report of the format "recording", begun now on this machine. `path` says what it is a recording of.
db::ReportInfo recording_info(std::string path);

/// The calling process.
db::Process this_process();

}  // namespace profdb::ingest
