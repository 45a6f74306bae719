#include "db/query/user_query.h"

#include <sqlite3.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "db/query/metrics_join.h"
#include "db/query/query_advice.h"
#include "db/store/runs.h"
#include "db/store/sqlite_error.h"
#include "sql/named_queries.h"
#include "sql/tokens.h"

namespace profdb::db {
namespace {

[[noreturn]] void fail_not_read_only() {
  fail(ErrorKind::InvalidArgument,
       "queries are read-only, and this one would change the database or connection");
}

/// Lets a statement read, and nothing else, while it is being compiled. sqlite3_stmt_readonly() alone would
/// pass ATTACH, BEGIN and the pragmas that change settings.
class ReadingOnly {
 public:
  explicit ReadingOnly(sqlite3* connection) : connection_(connection) {
    sqlite3_set_authorizer(connection, authorize, nullptr);
  }
  ReadingOnly(const ReadingOnly&) = delete;
  ReadingOnly& operator=(const ReadingOnly&) = delete;
  ~ReadingOnly() { sqlite3_set_authorizer(connection_, nullptr, nullptr); }

 private:
  static bool pragma_only_reads(const std::string& name, const char* argument) {
    static const std::set<std::string> inspecting = {
        "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
        "integrity_check",   "quick_check",      "table_info", "table_list", "table_xinfo"};
    static const std::set<std::string> acting = {"incremental_vacuum", "optimize", "wal_checkpoint"};
    return argument == nullptr ? !acting.contains(name) : inspecting.contains(name);
  }

  static int authorize(void* /*unused*/, int action, const char* first, const char* second,
                       const char* /*schema*/, const char* /*view*/) {
    switch (action) {
      case SQLITE_ATTACH:
      case SQLITE_DETACH:
      case SQLITE_TRANSACTION:
      case SQLITE_SAVEPOINT:
        return SQLITE_DENY;
      case SQLITE_PRAGMA:
        return pragma_only_reads(to_lower(first), second) ? SQLITE_OK : SQLITE_DENY;
      default:
        return SQLITE_OK;
    }
  }

  sqlite3* connection_;
};

void add_defaults(const sql::NamedQuery& query, QueryParameters& parameters) {
  for (const auto& [name, text, help] : query.parameters) {
    if (parameters.contains(name)) continue;
    if (text.empty()) fail(ErrorKind::InvalidArgument, "{} needs -p {}=VALUE: {}", query.name, name, help);
    parameters[name] = text == "NULL" ? Cell() : sql::parse_parameter(text);
  }
}

/// The :run of a named query is a name; the user may give whatever --run takes.
void resolve_run(Connection& db, QueryParameters& parameters) {
  const auto run = parameters.find("run");
  if (run == parameters.end()) return;
  if (const auto text = db.find<std::string>("SELECT ?", run->second))
    run->second = run_name(db, find_run(db, *text));
}

}  // namespace

UserQuery::UserQuery(Connection& db, std::string_view sql_or_name, QueryParameters parameters, Unused unused)
    : hold_(db), db_(&db), sql_(sql::with_plain_spaces(sql_or_name)), parameters_(std::move(parameters)) {
  if (const sql::NamedQuery* named = sql::find_named_query(trim(sql_or_name))) {
    sql_ = named->sql;
    add_defaults(*named, parameters_);
    resolve_run(db, parameters_);
  }
  prepare();
  for (int column = 0; column < sqlite3_column_count(statement_.get()); ++column) {
    columns_.emplace_back(sqlite3_column_name(statement_.get(), column));
  }
  if (const std::optional<std::string> seeking = with_seeking_joins(sqlite3_sql(statement_.get()))) {
    sqlite3_stmt* compiled = nullptr;
    if (sqlite3_prepare_v2(db.handle(), seeking->c_str(), -1, &compiled, nullptr) == SQLITE_OK)
      statement_.reset(compiled);
  }
  bind(unused);
}

void UserQuery::prepare() {
  if (sql_.find('\0') != std::string::npos) {
    fail(ErrorKind::InvalidArgument, "the query has NUL bytes, as UTF-16 text does; save it as UTF-8");
  }
  const ReadingOnly guard(db_->handle());
  for (const char* rest = sql_.c_str(); *rest != '\0';) {
    const std::size_t start = rest - sql_.c_str();
    sqlite3_stmt* compiled = nullptr;
    const int code = retrying(db_->handle(), [&] {
      return sqlite3_prepare_v2(db_->handle(), sql_.c_str() + start, -1, &compiled, &rest);
    });
    std::unique_ptr<sqlite3_stmt, Finalize> statement(compiled);
    if (code != SQLITE_OK) {
      const std::string_view message = sqlite3_errmsg(db_->handle());
      if (is_storage_failure(code)) throw_sqlite_error(db_->path(), code, message);
      if (code == SQLITE_AUTH || message.starts_with("cannot modify")) fail_not_read_only();
      throw Error(ErrorKind::InvalidArgument, explain_sql_error(*db_, sql_, start));
    }
    if (!statement) continue;  // a comment, or a lone semicolon
    if (!sqlite3_stmt_readonly(compiled)) fail_not_read_only();
    if (statement_) fail(ErrorKind::InvalidArgument, "a query is one statement, and this has several");
    statement_ = std::move(statement);
  }
  if (!statement_) fail(ErrorKind::InvalidArgument, "the query is empty");
}

void UserQuery::bind(Unused unused) {
  QueryParameters left = parameters_;
  for (int index = 1; index <= sqlite3_bind_parameter_count(statement_.get()); ++index) {
    const char* marked = sqlite3_bind_parameter_name(statement_.get(), index);
    const std::string name = marked == nullptr ? std::to_string(index) : marked + 1;
    const auto found = parameters_.find(name);
    if (found == parameters_.end()) {
      fail(ErrorKind::InvalidArgument, "the parameter '{0}' has no value; give one with -p {0}=VALUE", name);
    }
    bind_value(statement_.get(), index, found->second);
    left.erase(name);
  }
  if (unused == Unused::Refuse && !left.empty()) {
    fail(ErrorKind::InvalidArgument, "the query has no parameter '{}'", left.begin()->first);
  }
}

bool UserQuery::next() {
  const int code = retrying(db_->handle(), [&] { return sqlite3_step(statement_.get()); });
  if (is_storage_failure(code)) throw_sqlite_error(db_->path(), code, sqlite3_errmsg(db_->handle()));
  if (code == SQLITE_DONE) return false;
  if (code != SQLITE_ROW)
    fail(ErrorKind::InvalidArgument, "the query failed: {}", sqlite3_errmsg(db_->handle()));
  row_.clear();
  for (int column = 0; column < std::ssize(columns_); ++column)
    row_.push_back(cell_at(statement_.get(), column));
  return true;
}

std::vector<std::string> UserQuery::hints() const {
  std::vector<std::string> texts;
  // The literals of a named query are ours, and may well name metrics that were not collected.
  if (std::ranges::count(sql::named_queries(), sql_, &sql::NamedQuery::sql) == 0) {
    for (const std::string_view token : sql::tokens(sql_)) {
      if (sql::is_quoted(token)) texts.push_back(sql::unquoted(token));
    }
  }
  for (const auto& [name, value] : parameters_) {
    if (const auto* text = std::get_if<std::string>(&value)) texts.push_back(*text);
  }
  std::vector<std::string> found = metric_hints(*db_, texts);
  const auto kernel = parameters_.find("kernel");
  if (const auto* name = kernel == parameters_.end() ? nullptr : std::get_if<std::string>(&kernel->second)) {
    if (std::optional<std::string> hint = kernel_hint(*db_, *name)) found.push_back(std::move(*hint));
  }
  return found;
}

void UserQuery::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

}  // namespace profdb::db
