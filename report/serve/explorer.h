#pragma once

// What the server answers, apart from HTTP.

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/compare.h"
#include "report/serve/console.h"

namespace profdb::report::serve {

struct ExplorerOptions {
  std::filesystem::path database;
  std::string title;
  CompareOptions comparing;
  std::vector<std::string> query_worker;  ///< See Console.
  QueryLimits query_limits;
};

/// For any thread.
class Explorer {
 public:
  /// Throws for a database or settings that cannot be read.
  explicit Explorer(ExplorerOptions options);

  const std::string& page() const { return page_; }

  /// A document as JSON. `request` is a JSON object of texts.
  std::string document(std::string_view name, std::string_view request,
                       const std::function<bool()>& is_abandoned);

 private:
  Database take_database();
  void keep_if_copy(Database database);

  ExplorerOptions options_;
  std::string page_;
  Console console_;
  std::mutex mutex_;
  std::vector<Database> idle_copies_;
};

}  // namespace profdb::report::serve
