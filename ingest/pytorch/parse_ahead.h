#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "ingest/pytorch/trace_file.h"
#include "ingest/pytorch/value_parser.h"

namespace profdb::ingest::pytorch {

/// Parses the stretches of the event list that lie ahead, on other threads. Where an event begins can only be
/// guessed, so a stretch counts only if the reader arrives exactly at its start.
class ParseAhead {
 public:
  /// The valid events that follow each other from its start.
  struct Stretch {
    std::string json;
    ValueParser parser;
    std::vector<TraceEvent> complete_events;
    std::size_t length = 0;  ///< Up to the end of the last valid one.
  };

  /// The file must be at the start of an event. Null if no stretch begins with that one.
  std::unique_ptr<Stretch> take(TraceFile& file);

 private:
  void start_one(TraceFile& file);

  std::deque<std::pair<std::size_t, std::future<std::unique_ptr<Stretch>>>>
      started_;  ///< By offset in the file.
  std::size_t next_offset_ = 0;
};

}  // namespace profdb::ingest::pytorch
