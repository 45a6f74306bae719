#pragma once

#include <cstddef>
#include <memory>

#include "ingest/pytorch/trace_parser.h"

namespace profdb::ingest::pytorch {

/// Where in a trace a value stands.
enum class Part : std::uint8_t { Name, Other, Events, Gpus };

/// One event, one GPU, or another name or value of the outer object.
struct ParsedValue {
  TraceEvent event;  ///< A name is its `name`.
  bool is_complete_event = false;
  db::Device gpu;
  TraceEvent::Number number;  ///< The id of a GPU. Of another value, itself or its "rank".

  std::size_t end = 0;  ///< How far the text was read.
  const char* error = nullptr;
  std::size_t error_offset = 0;
};

class ValueParser {
 public:
  ValueParser();
  ~ValueParser();

  /// The value that `json` begins with, which ends in a NUL. The result is valid until the next call, and its
  /// texts, some of which point into `json`, until forget_texts(). Throws for what passes a limit.
  ParsedValue& parse(const char* json, Part part);
  void forget_texts();

 private:
  class Handler;
  std::unique_ptr<Handler> handler_;
};

}  // namespace profdb::ingest::pytorch
