#pragma once

// The SQL console's queries. Each runs in a process of its own: only a process can be held to an amount of
// memory, and be stopped in the middle of one long SQL function, while the server goes on answering.

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/match_options.h"
#include "report/output.h"
#include "report/page/request.h"

namespace profdb::report::serve {

struct QueryLimits {
  double seconds = 10;
  std::int64_t megabytes = 512;
};

class Console {
 public:
  /// `worker` is a command that calls answer_query() for the same database.
  Console(std::vector<std::string> worker, QueryLimits limits, AliasOptions aliases);

  static bool answers(std::string_view document) { return document == "query" || document == "csv"; }

  /// The document as JSON. The request has `sql`, and each parameter as ":NAME". The query is
  /// stopped once it `is_abandoned`. For any thread.
  std::string answer(std::string_view document, const page::Request& request,
                     const std::function<bool()>& is_abandoned);

 private:
  std::vector<std::string> worker_;
  QueryLimits limits_;
  AliasOptions aliases_;
  std::atomic<int> running_ = 0;
};

/// The worker's side, for the job that Console gave it as its input. It puts the limits on the calling
/// process. Prints the document, or the reason why there is none, and returns which.
bool answer_query(const std::filesystem::path& database, std::string_view job, Output& out);

}  // namespace profdb::report::serve
