#include "report/serve/explorer.h"

#include <algorithm>
#include <utility>

#include "analysis/settings/options.h"
#include "base/fail.h"
#include "db/objects/object_store.h"
#include "report/page/documents/documents.h"
#include "report/page/page.h"

namespace profdb::report::serve {
namespace {

page::Request parse_request(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object() ||
      !std::all_of(json.begin(), json.end(), [](const Json& it) { return it.is_string(); }))
    fail(ErrorKind::InvalidArgument, "a request is a JSON object whose values are texts");
  return {json.get<std::map<std::string, std::string>>()};
}

}  // namespace

Explorer::Explorer(ExplorerOptions options)
    : options_(std::move(options)),
      page_(page::explorer_html(options_.title)),
      console_(options_.query_worker, options_.query_limits,
               {options_.comparing.matching.config, options_.comparing.matching.aliases}) {
  analysis::settings_from(options_.comparing);
  keep_if_copy(take_database());
}

std::string Explorer::document(std::string_view name, std::string_view request,
                               const std::function<bool()>& is_abandoned) {
  if (Console::answers(name)) return console_.answer(name, parse_request(request), is_abandoned);
  Database database = take_database();
  std::string text =
      json_text(page::read_document({database, options_.comparing}, name, parse_request(request)));
  keep_if_copy(std::move(database));
  return text;
}

/// Each request opens the file anew, so it sees all that was done to it, and no request waits for another.
Database Explorer::take_database() {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_copies_, [](const Database& copy) { return db::connection_of(copy).is_outdated(); });
    if (!idle_copies_.empty()) {
      Database copy = std::move(idle_copies_.back());
      idle_copies_.pop_back();
      return copy;
    }
  }
  return Database::open(options_.database);
}

/// A file in an older format is read through a converted copy, which is too slow to make for each request.
void Explorer::keep_if_copy(Database database) {
  if (!db::connection_of(database).is_temporary()) return;
  const std::scoped_lock lock(mutex_);
  idle_copies_.push_back(std::move(database));
}

}  // namespace profdb::report::serve
