#pragma once

#include <cstdint>
#include <optional>

#include "db/store/writer/records.h"
#include "ingest/diagnostics.h"
#include "ingest/nsys/activity.h"
#include "ingest/nsys/export_file.h"
#include "ingest/nsys/lookups.h"
#include "ingest/open_ranges.h"

namespace profdb::ingest::nsys {

/// From the two columns `start` and `end`, the first of which is given. Empty if it never ended, or ended
/// first.
std::optional<std::int64_t> duration_at(const db::Rows& row, int start_column);

/// Walks through an export's NVTX ranges and marks in the order of time.
class NvtxTimeline {
 public:
  NvtxTimeline(ExportFile& file, const Lookups& lookups, Diagnostics& diagnostics, RecordHandler on_event);

  /// Hands over the events that begin at or before a time.
  void advance_to(std::int64_t time);
  /// The ranges around a call that a thread made at the time last advanced to.
  std::shared_ptr<const db::NvtxState> state_of(GlobalId thread) {
    return open_.state_of({thread.process(), thread.thread_id()}, now_);
  }

 private:
  void take_row();
  db::NvtxRange attributes(const std::string& json_payload) const;
  std::string payload_object();

  const Lookups& lookups_;
  Diagnostics& diagnostics_;
  RecordHandler on_event_;
  db::Rows row_;
  bool has_row_;
  std::int64_t now_ = 0;
  OpenRanges open_;
};

}  // namespace profdb::ingest::nsys
