#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ingest/format.h"
#include "ingest/printed/launch.h"
#include "ingest/printed/pass.h"

namespace profdb::ingest {

/// Finds the launches of one layout in the Pass that it is made from.
class LaunchSource {
 public:
  virtual ~LaunchSource() = default;

  /// The next whole launch; empty at the end.
  virtual std::optional<PrintedLaunch> next() = 0;
  /// After the end of a file that had no launches: why, as far as it tells.
  virtual std::string why_empty() const = 0;
};

using OpenLaunches = std::unique_ptr<LaunchSource> (*)(Pass&);

std::unique_ptr<Reader> make_printed_reader(OpenLaunches open, Input input, const IngestOptions& options);

/// The format of the layout that the LaunchSource `Launches` reads.
template <class Launches>
Format printed_format(std::string_view name, bool (*is_its_line)(std::string_view)) {
  const auto open = [](Input input, const IngestOptions& options) {
    return make_printed_reader(
        [](Pass& pass) -> std::unique_ptr<LaunchSource> { return std::make_unique<Launches>(pass); },
        std::move(input), options);
  };
  return {
      .name = name,
      .traits = {.profiler = "Nsight Compute", .has_counters = true, .is_suite = true, .is_printed = true},
      .is_its_line = is_its_line,
      .open = open};
}

}  // namespace profdb::ingest
