#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/digest.h"
#include "profdb/cell.h"

struct sqlite3;
struct sqlite3_stmt;

namespace profdb::db {

/// Bytes to bind as a BLOB.
struct BlobView {
  std::string_view bytes;
};

/// A value for a `?` in SQL, from whatever C++ type holds it. An empty optional is NULL; a uint64_t is bound
/// as its bit pattern. Text is only viewed, so a Param lives no longer than the call that it is made for.
struct Param {
  // NOLINTBEGIN(*-explicit-constructor): converting is this type's job
  Param(std::nullopt_t /*null*/ = std::nullopt) {}
  Param(std::monostate /*null*/) {}
  Param(double number) : value(number) {}
  Param(const char* text) : value(std::string_view(text)) {}
  Param(std::string_view text) : value(text) {}
  Param(const std::string& text) : value(std::string_view(text)) {}
  Param(BlobView blob) : value(blob) {}
  Param(const Bytes& blob) : value(BlobView{blob.data}) {}
  Param(const Digest& digest) : value(BlobView{digest.view()}) {}
  template <class Integer>
    requires std::is_integral_v<Integer> || std::is_enum_v<Integer>
  Param(Integer number) : value(static_cast<std::int64_t>(number)) {}
  template <class T>
  Param(const std::optional<T>& maybe) : Param(maybe ? Param(*maybe) : Param()) {}
  template <class... Ts>
  Param(const std::variant<Ts...>& any)
      : Param(std::visit([](const auto& one) { return Param(one); }, any)) {}
  // NOLINTEND(*-explicit-constructor)

  std::variant<std::monostate, std::int64_t, double, std::string_view, BlobView> value;
};

/// NULL for empty text.
inline Param unless_empty(std::string_view text) { return text.empty() ? Param() : Param(text); }

// For a statement that is not a connection's own. The first returns SQLite's result code.
int bind_value(sqlite3_stmt* statement, int index, const Param& param);
Cell cell_at(sqlite3_stmt* row, int column);

class Connection;
struct PreparedStatement;

/// A running statement. It must not outlive its connection.
///
///   for (auto row = db.query("SELECT run_id, name FROM runs WHERE branch = ?", branch); row.next();) {
///     use(row.get<RunId>(0), row.text(1));
///   }
class Rows {
 public:
  Rows(Rows&&) noexcept;
  Rows& operator=(Rows&&) = delete;
  ~Rows();

  /// Steps to the next row; false at the end.
  bool next();

  int column_count() const;
  std::string column_name(int column) const;

  bool is_null(int column) const;
  std::int64_t integer(int column) const;
  std::optional<std::int64_t> maybe_integer(int column) const;
  double real(int column) const;
  /// Text or a BLOB, empty for NULL. Valid until the next step.
  std::string_view text(int column) const;
  Cell cell(int column) const;

  /// A column as an integer, id, enum, double or std::string, or as an optional of one.
  template <class T>
  T get(int column) const {
    if constexpr (std::is_same_v<T, std::optional<std::int64_t>>) {
      return maybe_integer(column);
    } else if constexpr (requires(T maybe) { maybe.has_value(); }) {
      return is_null(column) ? T() : T(get<typename T::value_type>(column));
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real(column));
    } else if constexpr (std::is_same_v<T, std::string>) {
      return T(text(column));
    } else {
      return static_cast<T>(integer(column));
    }
  }

  /// A struct whose first `kColumns` fields are the columns.
  template <class T, int kColumns>
  T as() const {
    return [this]<int... kColumn>(std::integer_sequence<int, kColumn...>) {
      return T{Field{this, kColumn}...};
    }(std::make_integer_sequence<int, kColumns>());
  }

 private:
  /// Becomes whatever type its field has.
  struct Field {
    const Rows* row;
    int column;

    template <class T>
      requires std::is_scalar_v<T> || std::is_same_v<T, std::string>
    operator T() const {  // NOLINT(*-explicit-constructor)
      return row->get<T>(column);
    }
  };

  friend class Connection;
  Rows(Connection& connection, std::unique_ptr<PreparedStatement> statement);

  Connection* connection_;
  std::unique_ptr<PreparedStatement> statement_;
};

enum class OpenMode {
  /// An existing profdb database, which this connection cannot change. One in an older format is left as it
  /// is: the connection reads a temporary copy, and says so.
  Read,
  AsItIs,   ///< Like Read, but in the format that it has.
  Write,    ///< An existing profdb database.
  Create,   ///< Like Write, but a missing database is created. The empty path is a private temporary one.
  Foreign,  ///< Someone else's SQLite file: read-only, and nothing in its schema is trusted.
};

/// An open database, in the newest format, with profdb's SQL functions. For one thread at a time.
/// Statements are prepared once and kept. Every failure is thrown as profdb::Error.
class Connection {
 public:
  Connection(const std::filesystem::path& path, OpenMode mode);
  ~Connection();

  /// Starts a statement, with one argument for each `?` or `?N`.
  template <class... Args>
  Rows query(std::string_view sql, const Args&... args) {
    const Param params[] = {Param(args)..., Param()};
    return query_with(sql, std::span(params, sizeof...(args)));
  }
  Rows query_with(std::string_view sql, std::span<const Param> params);

  /// The first column of the first row; empty without a row, or for NULL.
  template <class T, class... Args>
  std::optional<T> find(std::string_view sql, const Args&... args) {
    Rows row = query(sql, args...);
    return row.next() ? row.get<std::optional<T>>(0) : std::nullopt;
  }

  /// The first column of every row.
  template <class T, class... Args>
  std::vector<T> list(std::string_view sql, const Args&... args) {
    std::vector<T> values;
    for (Rows row = query(sql, args...); row.next();) values.push_back(row.get<T>(0));
    return values;
  }

  /// The second column of every row, by the first.
  template <class Key, class T, class... Args>
  std::map<Key, T> map(std::string_view sql, const Args&... args) {
    std::map<Key, T> values;
    for (Rows row = query(sql, args...); row.next();) values.emplace(row.get<Key>(0), row.get<T>(1));
    return values;
  }

  /// Every row as a struct, whose first `kColumns` fields take the columns in their order. None of those may
  /// be an optional.
  template <class T, int kColumns, class... Args>
  std::vector<T> rows(std::string_view sql, const Args&... args) {
    std::vector<T> structs;
    for (Rows found = query(sql, args...); found.next();) structs.push_back(found.as<T, kColumns>());
    return structs;
  }

  /// Likewise the first row, if there is one.
  template <class T, int kColumns, class... Args>
  std::optional<T> row(std::string_view sql, const Args&... args) {
    Rows found = query(sql, args...);
    return found.next() ? std::optional(found.as<T, kColumns>()) : std::nullopt;
  }

  /// Runs a statement to its end, and returns how many rows it changed.
  template <class... Args>
  std::int64_t execute(std::string_view sql, const Args&... args) {
    for (Rows row = query(sql, args...); row.next();) {
    }
    return changes();
  }

  /// Runs an INSERT, and returns the new row's id.
  template <class Id = std::int64_t, class... Args>
  Id insert(std::string_view sql, const Args&... args) {
    execute(sql, args...);
    return static_cast<Id>(last_row_id());
  }

  /// Runs several statements that take no values.
  void execute_script(std::string_view sql);

  /// How many statements have been started, for tests of laziness.
  std::uint64_t statement_count() const;

  /// A number that differs from the last one if another connection may have written since.
  std::int64_t data_version();

  /// Likewise for this connection.
  std::int64_t own_changes();

  /// Whether this is a temporary database or copy, which no other connection can see.
  bool is_temporary();
  /// Whether this is a temporary copy of a file that has changed since.
  bool is_outdated();

  const std::filesystem::path& path() const;

  /// On a network file system, an idle connection closes its file so that other hosts get their turn, and
  /// opens it again when it is next used. This keeps it open. So do Rows, a Transaction and a TEMP table.
  class Hold {
   public:
    explicit Hold(Connection& connection);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

   private:
    Connection& connection_;
  };

  /// Valid while a Hold, Rows or Transaction lives. Called without one, it keeps the file open for good.
  sqlite3* handle();

 private:
  friend class Rows;
  std::int64_t changes() const;
  std::int64_t last_row_id() const;

  void open();
  void start_use();
  void end_use();

  struct State;
  std::unique_ptr<State> state_;
};

/// SQLite counts its allocations under one lock for the whole process, for which threads with connections of
/// their own still queue. This ends the counting. It is for a program to call, before its first connection;
/// later it does nothing.
void stop_counting_allocations();

/// Rolls back unless commit() is reached.
class Transaction {
 public:
  enum class Kind {
    Write,     ///< Waits for other writers, however many are in line.
    Snapshot,  ///< Lets several reads see one state of the database. Blocks nobody, and may nest.
  };

  explicit Transaction(Connection& connection, Kind kind = Kind::Write);
  ~Transaction();

  void commit();

 private:
  Connection::Hold hold_;
  Connection* connection_;
};

}  // namespace profdb::db
