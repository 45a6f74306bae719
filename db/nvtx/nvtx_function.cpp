#include "db/nvtx/nvtx_function.h"

#include <sqlite3.h>

#include <memory>
#include <string>
#include <unordered_map>

#include "base/fail.h"
#include "db/nvtx/nvtx_filter.h"
#include "db/nvtx/nvtx_matcher.h"

namespace profdb::sql {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

Statement prepare(sqlite3* db, const std::string& sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(db, sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
    fail(ErrorKind::Storage, "NVTX filter: {}", sqlite3_errmsg(db));
  }
  return {prepared, sqlite3_finalize};
}

std::string text_at(sqlite3_stmt* row, int column) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
  return {text, text + sqlite3_column_bytes(row, column)};
}

/// Reads and tests each NVTX state once, however many actions share it.
class StateTest {
 public:
  StateTest(sqlite3* db, std::string_view packed)
      : matcher_(NvtxFilter::unpack(packed)), ranges_(prepare(db, R"(
          SELECT d.domain_idx, d.name, r.is_push_pop, r.name
          FROM _nvtx_domains d CROSS JOIN _nvtx_ranges r USING (nvtx_state_id, domain_idx)
          WHERE d.nvtx_state_id = ? ORDER BY d.domain_idx, r.is_push_pop, r.depth)")) {}

  bool selects(std::int64_t state) {
    const auto known = answers_.find(state);
    if (known != answers_.end()) return known->second;
    return answers_[state] = matcher_.selects(read(state));
  }

 private:
  std::vector<OpenRanges> read(std::int64_t state) {
    sqlite3_stmt* row = ranges_.get();
    sqlite3_bind_int64(row, 1, state);
    std::vector<OpenRanges> domains;
    for (int domain = -1; sqlite3_step(row) == SQLITE_ROW; domain = sqlite3_column_int(row, 0)) {
      if (sqlite3_column_int(row, 0) != domain) domains.emplace_back().domain = text_at(row, 1);
      OpenRanges& open = domains.back();
      (sqlite3_column_int(row, 2) != 0 ? open.push_pop : open.start_end).push_back(text_at(row, 3));
    }
    if (sqlite3_reset(row) != SQLITE_OK) {
      fail(ErrorKind::Storage, "NVTX filter: {}", sqlite3_errmsg(sqlite3_db_handle(row)));
    }
    return domains;
  }

  NvtxMatcher matcher_;
  Statement ranges_;
  std::unordered_map<std::int64_t, bool> answers_;
};

/// _nvtx_selects(nvtx_state_id, packed filters). NULL reads as the id 0, which no state has.
void nvtx_selects(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) try {
  const std::int64_t state = sqlite3_value_int64(arguments[0]);
  if (auto* kept = static_cast<StateTest*>(sqlite3_get_auxdata(context, 1))) {
    sqlite3_result_int(context, kept->selects(state));
    return;
  }
  const auto* packed = static_cast<const char*>(sqlite3_value_blob(arguments[1]));
  auto test = std::make_unique<StateTest>(sqlite3_context_db_handle(context),
                                          std::string_view(packed, sqlite3_value_bytes(arguments[1])));
  sqlite3_result_int(context, test->selects(state));
  sqlite3_set_auxdata(context, 1, test.release(), [](void* kept) { delete static_cast<StateTest*>(kept); });
} catch (const std::exception& error) {
  sqlite3_result_error(context, error.what(), -1);
}

/// A statement that tests the action bound to its first parameter.
Statement prepare_test(sqlite3* db, const std::string& filter) {
  const Condition condition = NvtxFilter::parse({filter}, {}).on_action("?");
  Statement statement = prepare(db, "SELECT " + condition.sql);
  int position = 1;
  for (const std::string& value : condition.values) {
    sqlite3_bind_text64(statement.get(), ++position, value.data(), value.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
  }
  return statement;
}

void run_test(sqlite3_context* context, sqlite3_stmt* test, sqlite3_value* action_id) {
  sqlite3_bind_value(test, 1, action_id);
  if (sqlite3_step(test) == SQLITE_ROW) {
    sqlite3_result_int(context, sqlite3_column_int(test, 0));
  } else {
    sqlite3_result_error(context, sqlite3_errmsg(sqlite3_db_handle(test)), -1);
  }
  sqlite3_reset(test);
}

void nvtx_match(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) try {
  const auto* filter = reinterpret_cast<const char*>(sqlite3_value_text(arguments[1]));
  if (filter == nullptr || sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;

  // While the filter stays the same, SQLite keeps its statement from one row to the next.
  if (auto* kept = static_cast<sqlite3_stmt*>(sqlite3_get_auxdata(context, 1))) {
    run_test(context, kept, arguments[0]);
    return;
  }
  Statement test = prepare_test(sqlite3_context_db_handle(context), filter);
  run_test(context, test.get(), arguments[0]);
  sqlite3_set_auxdata(context, 1, test.release(),
                      [](void* statement) { sqlite3_finalize(static_cast<sqlite3_stmt*>(statement)); });
} catch (const std::exception& error) {
  sqlite3_result_error(context, error.what(), -1);
}

}  // namespace

void add_nvtx_function(sqlite3* db) {
  sqlite3_create_function(db, "_nvtx_selects", 2, SQLITE_UTF8, nullptr, nvtx_selects, nullptr, nullptr);
  sqlite3_create_function_v2(db, "nvtx_match", 2, SQLITE_UTF8, nullptr, nvtx_match, nullptr, nullptr,
                             nullptr);
}

}  // namespace profdb::sql
