#include "db/store/connection.h"

#include <SQLiteCpp/Exception.h>
#include <sqlite3.h>

#include <cassert>

#include "base/fail.h"
#include "base/notice.h"
#include "db/nvtx/nvtx_matcher.h"
#include "db/objects/action_code_function.h"
#include "db/query/kernel_functions.h"
#include "db/query/metrics_join.h"
#include "db/store/migrate.h"
#include "db/store/open_file.h"
#include "db/store/sharing/idle_closer.h"
#include "db/store/sqlite_error.h"
#include "db/store/writer/row_batch.h"
#include "sql/functions.h"

namespace profdb::db {

/// Not a SQLite::Statement, whose checks and reference counts for each value add up in ingest.
struct PreparedStatement {
  explicit PreparedStatement(std::string_view sql) : text(sql) {}
  PreparedStatement(const PreparedStatement&) = delete;
  PreparedStatement& operator=(const PreparedStatement&) = delete;
  ~PreparedStatement() { sqlite3_finalize(handle); }

  std::string text;
  sqlite3_stmt* handle = nullptr;
  bool is_done = false;
};

namespace {

// Compiled filters make the set of SQL texts endless.
constexpr std::size_t kMostKeptStatements = 256;

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, start_of(text), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  int operator()(BlobView blob) const {
    return sqlite3_bind_blob64(statement, index, start_of(blob.bytes), blob.bytes.size(), SQLITE_TRANSIENT);
  }

  /// A null pointer would bind NULL.
  static const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }
};

std::string_view text_at(sqlite3_stmt* row, int column) {
  // Asking for text also decodes the text of a UTF-16 database, and leaves a BLOB of ours as it is.
  const void* data = sqlite3_column_type(row, column) == SQLITE_BLOB ? sqlite3_column_blob(row, column)
                                                                     : sqlite3_column_text(row, column);
  return {data == nullptr ? "" : static_cast<const char*>(data),
          static_cast<std::size_t>(sqlite3_column_bytes(row, column))};
}

}  // namespace

int bind_value(sqlite3_stmt* statement, int index, const Param& param) {
  return std::visit(Binder{statement, index}, param.value);
}

Cell cell_at(sqlite3_stmt* row, int column) {
  switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
      return std::int64_t{sqlite3_column_int64(row, column)};
    case SQLITE_FLOAT:
      return sqlite3_column_double(row, column);
    case SQLITE_TEXT:
      return std::string(text_at(row, column));
    case SQLITE_BLOB:
      return Bytes{std::string(text_at(row, column))};
    default:
      return {};
  }
}

void stop_counting_allocations() { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

struct Connection::State {
  State(std::filesystem::path of, OpenMode in) : path(std::move(of)), mode(in) {}

  sqlite3* handle() const { return file->database().getHandle(); }

  void close() {
    idle.clear();
    file.reset();
  }

  /// Unless a transaction or a TEMP table would be lost.
  void close_if_possible() {
    const auto fail_at_a_row = [](void*, int, char**, char**) { return 1; };
    if (sqlite3_get_autocommit(handle()) != 0 && sqlite3_exec(handle(), "SELECT 1 FROM sqlite_temp_schema",
                                                              fail_at_a_row, nullptr, nullptr) == SQLITE_OK) {
      close();
    }
  }

  /// Makes a call to SQLite, and throws if it fails. Returns whether it gave a row.
  template <class Call>
  bool call(const Call& to_sqlite) const {
    const int code = retrying(handle(), to_sqlite);
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
      throw_sqlite_error(path, code, sqlite3_errmsg(handle()));
    return code == SQLITE_ROW;
  }

  std::unique_ptr<PreparedStatement> prepare(std::string_view sql) {
    if (auto kept = idle.extract(sql)) return std::move(kept.mapped());
    auto made = std::make_unique<PreparedStatement>(sql);
    call([&] { return sqlite3_prepare_v2(handle(), made->text.c_str(), -1, &made->handle, nullptr); });
    return made;
  }

  std::filesystem::path path;
  OpenMode mode;
  std::unique_ptr<OpenFile> file;
  /// Statements that no Rows holds, by their own text.
  std::unordered_multimap<std::string_view, std::unique_ptr<PreparedStatement>> idle;
  std::shared_ptr<IdleCloser> closer;  ///< Only where hosts take turns.
  int uses = 0;
  std::int64_t times_opened = 0;
  std::uint64_t started = 0;
  // Of the last statement that ran to its end.
  std::int64_t changes = 0;
  std::int64_t last_row_id = 0;
};

Connection::Connection(const std::filesystem::path& path, OpenMode mode)
    : state_(std::make_unique<State>(path, mode)) {
  const Hold opened(*this);
}

Connection::~Connection() {
  if (state_->closer) state_->closer->when_idle({});
}

void Connection::open() try {
  State& state = *state_;
  state.file = std::make_unique<OpenFile>(state.path, state.mode);
  ++state.times_opened;
  if (state.mode == OpenMode::Foreign) {
    execute_script("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
  }
  const int version = state.mode == OpenMode::Foreign ? 0 : known_format_version(*this);
  if (state.mode == OpenMode::Read && version < newest_format()) {
    // Older versions of profdb may share the file. An empty one is still being created, or its creator was
    // killed.
    if (version > 0) {
      notify(
          fmt::format("{}: is in format {} and stays so; reading a temporary copy in format {}. A command "
                      "that writes upgrades the file itself",
                      state.path.string(), version, newest_format()));
    }
    state.idle.clear();
    if (!state.file->is_copy()) state.file->switch_to_copy();
  }
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sql::register_functions(handle());  // migrations use them too
  sql::register_kernel_functions(*this);
  sql::register_nvtx_functions(*this);
  register_sass_text(*this);
  register_metrics_join(handle());
  register_row_batches(handle());
  if (state.mode == OpenMode::Foreign || (state.mode == OpenMode::AsItIs && version < newest_format()))
    return;

  // Each checkpoint waits for the disk twice, so the log may grow to 64 MiB between them.
  execute_script(R"(PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 67108864;
                    PRAGMA cache_size = -32768)");
  migrate(*this);
  // A backup has no log. If it is in use right now, this fails, and the next writer will give it one.
  if (state.mode == OpenMode::Write || state.mode == OpenMode::Create)
    state.file->database().tryExec("PRAGMA journal_mode = WAL");
  // With a write-ahead log, NORMAL risks only the last commits in a power cut, and none in a crash. A host
  // that dies with its turn, though, must have sent what it committed to the file server.
  execute_script(state.file->turn() ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
  state.file->keep_side_files();
  if (state.mode == OpenMode::Read) execute_script("PRAGMA query_only = ON; PRAGMA mmap_size = 2147418112");
} catch (const SQLite::Exception& error) {
  throw_sqlite_error(path(), error.getErrorCode(), error.what());
}

void Connection::start_use() {
  State& state = *state_;
  if (state.uses++ > 0) return;
  if (state.closer) state.closer->when_idle({});
  // A connection that is never idle for long must let other hosts in too.
  if (state.file && state.file->turn() && state.file->turn()->is_wanted()) state.close_if_possible();
  if (state.file) return;
  try {
    open();
  } catch (...) {
    state.close();
    --state.uses;
    throw;
  }
}

void Connection::end_use() {
  State& state = *state_;
  if (--state.uses > 0 || !state.file->turn()) return;
  if (!state.closer) state.closer = std::make_shared<IdleCloser>();
  state.closer->when_idle([&state] { state.close_if_possible(); });
}

Connection::Hold::Hold(Connection& connection) : connection_(connection) { connection.start_use(); }
Connection::Hold::~Hold() { connection_.end_use(); }

Rows Connection::query_with(std::string_view sql, std::span<const Param> params) {
  const Hold hold(*this);
  std::unique_ptr<PreparedStatement> prepared = state_->prepare(sql);
  assert(sqlite3_bind_parameter_count(prepared->handle) == static_cast<int>(params.size()));
  for (int index = 0; const Param& param : params) {
    const int code = bind_value(prepared->handle, ++index, param);
    if (code != SQLITE_OK) throw_sqlite_error(path(), code, sqlite3_errstr(code));
  }
  ++state_->started;
  return {*this, std::move(prepared)};
}

void Connection::execute_script(std::string_view sql) {
  const Hold hold(*this);
  state_->call([&] { return state_->file->database().tryExec(std::string(sql)); });
}

std::int64_t Connection::data_version() {
  const Hold hold(*this);
  return (state_->times_opened << 32) + find<std::int64_t>("PRAGMA data_version").value_or(0);
}

std::int64_t Connection::own_changes() {
  const Hold hold(*this);
  return sqlite3_total_changes64(state_->handle());
}

sqlite3* Connection::handle() {
  if (state_->uses == 0) start_use();
  return state_->handle();
}

bool Connection::is_temporary() {
  const Hold hold(*this);
  return path().empty() || state_->file->is_copy();
}

bool Connection::is_outdated() {
  const Hold hold(*this);
  return state_->file->is_outdated();
}

std::uint64_t Connection::statement_count() const { return state_->started; }
const std::filesystem::path& Connection::path() const { return state_->path; }
std::int64_t Connection::changes() const { return state_->changes; }
std::int64_t Connection::last_row_id() const { return state_->last_row_id; }

Rows::Rows(Connection& connection, std::unique_ptr<PreparedStatement> statement)
    : connection_(&connection), statement_(std::move(statement)) {
  connection.start_use();
}

Rows::Rows(Rows&&) noexcept = default;

Rows::~Rows() {
  if (!statement_) return;
  sqlite3_reset(statement_->handle);
  statement_->is_done = false;
  auto& idle = connection_->state_->idle;
  if (idle.size() >= kMostKeptStatements) idle.clear();
  const std::string_view sql = statement_->text;
  idle.emplace(sql, std::move(statement_));
  connection_->end_use();
}

bool Rows::next() {
  if (statement_->is_done) return false;
  Connection::State& state = *connection_->state_;
  if (state.call([&] { return sqlite3_step(statement_->handle); })) return true;
  statement_->is_done = true;
  state.changes = sqlite3_changes64(state.handle());
  state.last_row_id = sqlite3_last_insert_rowid(state.handle());
  return false;
}

int Rows::column_count() const { return sqlite3_column_count(statement_->handle); }
std::string Rows::column_name(int column) const { return sqlite3_column_name(statement_->handle, column); }
bool Rows::is_null(int column) const {
  return sqlite3_column_type(statement_->handle, column) == SQLITE_NULL;
}
std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_->handle, column); }
std::optional<std::int64_t> Rows::maybe_integer(int column) const {
  // Quicker than asking the statement twice.
  sqlite3_value* value = sqlite3_column_value(statement_->handle, column);
  if (sqlite3_value_type(value) == SQLITE_NULL) return std::nullopt;
  return sqlite3_value_int64(value);
}
double Rows::real(int column) const { return sqlite3_column_double(statement_->handle, column); }
std::string_view Rows::text(int column) const { return text_at(statement_->handle, column); }
Cell Rows::cell(int column) const { return cell_at(statement_->handle, column); }

Transaction::Transaction(Connection& connection, Kind kind) : hold_(connection), connection_(&connection) {
  if (kind == Kind::Snapshot && sqlite3_get_autocommit(connection.handle()) == 0) {
    connection_ = nullptr;  // the enclosing transaction is the snapshot
    return;
  }
  connection.execute(kind == Kind::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  // This fails harmlessly where SQLite has already rolled back, as it does on a full disk.
  if (connection_) sqlite3_exec(connection_->handle(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  if (connection_) connection_->execute("COMMIT");
  connection_ = nullptr;
}

}  // namespace profdb::db
