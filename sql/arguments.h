#pragma once

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace profdb::sql {

inline std::string_view text_of(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

/// The arguments of an SQL function. The views are valid until the function returns; NULL gives an empty one.
struct Arguments {
  sqlite3_context* context;
  int count;
  sqlite3_value** values;

  bool is_null(int i) const { return sqlite3_value_type(values[i]) == SQLITE_NULL; }
  bool is_integer(int i) const { return sqlite3_value_numeric_type(values[i]) == SQLITE_INTEGER; }
  bool is_number(int i) const { return is_integer(i) || sqlite3_value_type(values[i]) == SQLITE_FLOAT; }

  std::int64_t integer(int i) const { return sqlite3_value_int64(values[i]); }
  double real(int i) const { return sqlite3_value_double(values[i]); }
  std::string_view text(int i) const { return text_of(values[i]); }
  std::string_view bytes(int i) const {
    const auto* data = static_cast<const char*>(sqlite3_value_blob(values[i]));
    return {data, static_cast<std::size_t>(sqlite3_value_bytes(values[i]))};
  }

  /// The shared_ptr that `make` gives. SQLite keeps it from row to row while argument `i` stays the same.
  template <class Make>
  auto kept(int i, const Make& make) const {
    using Pointer = decltype(make());
    if (const void* known = sqlite3_get_auxdata(context, i)) return *static_cast<const Pointer*>(known);
    Pointer made = make();
    sqlite3_set_auxdata(context, i, new Pointer(made), [](void* it) { delete static_cast<Pointer*>(it); });
    return made;
  }
};

}  // namespace profdb::sql
