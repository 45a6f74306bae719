#pragma once

// Nsight Compute prints launches in three layouts: CSV, the console page, and the CSV of its GUI. The reader
// of each only finds the pieces of text. What they mean is decided in this folder, once for all three.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "db/store/writer/records.h"

namespace profdb::ingest {

/// How a table announces a value.
struct MetricHeading {
  std::string section;
  std::string body_item;  ///< The table or chart within it; empty for the section's summary.
  std::string label;      ///< "Duration", "gpu__time_duration.sum", or both: "Duration (gpu__...)".
  std::string unit;
};

struct PrintedValue {
  MetricHeading heading;
  std::string text;
  std::size_t line = 0;
};

struct PrintedFinding {
  std::string rule;
  std::string section;
  std::string type;  ///< "OPT", "WRN"
  std::string message;
  std::string speedup;
  std::string speedup_type;
};

/// Text that the file lacks is empty.
struct PrintedLaunch {
  std::string kernel;  ///< The fullest name that the file has.
  std::string function_name;
  std::string mangled_name;
  std::string grid;  ///< "(16, 16, 1)", with or without the brackets.
  std::string block;
  std::string time;  ///< "2020-May-29 12:02:46"
  std::string process_id;
  std::string process_name;
  std::string host;
  std::string thread_id;
  std::string api_call_id;
  std::string context;
  std::string stream;
  std::string device_index;
  std::string device_name;
  std::string compute_capability;
  std::optional<std::vector<db::NvtxDomain>> nvtx;
  std::vector<PrintedValue> values;
  std::vector<PrintedFinding> findings;
  std::size_t held_bytes = 0;  ///< By those two.

  /// Each throws where the launch grows past its limit.
  void add(PrintedValue value);
  void add(PrintedFinding finding);
};

}  // namespace profdb::ingest
