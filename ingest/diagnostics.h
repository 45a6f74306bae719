#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ingest/format.h"

namespace profdb::ingest {

/// Counts what a reader finds wrong, so that a fault in every row of a large file is still one record.
class Diagnostics {
 public:
  /// Beyond a few distinct messages of one code, the rest are counted together.
  void add(std::string_view code, std::string_view message, std::int64_t count = 1);
  /// For a traced kernel, copy or memset whose times are missing or impossible.
  void add_untimed_work(std::int64_t count = 1);
  void send_to(RecordSink& sink) const;

 private:
  std::map<std::string, std::map<std::string, std::int64_t, std::less<>>, std::less<>> counts_;
};

}  // namespace profdb::ingest
