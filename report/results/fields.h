#pragma once

// A result's fields are listed once, in a function `describe(Fields&, const T&)`. Its JSON, its CSV, its
// table in SQL and its types in Python and TypeScript all come from that list:
//
//   void describe(Fields& field, const Obstacle& it) {
//     field.of_type("Obstacle");
//     field("kind", it.kind);
//     field("reason", it.reason);
//   }
//
// Types are found by describing a default value, so the function must name the same fields whatever it is
// given.

#include <string>
#include <type_traits>
#include <vector>

#include "base/ranges.h"
#include "profdb/cell.h"
#include "profdb/format.h"
#include "profdb/ids.h"
#include "report/json_values.h"
#include "report/output.h"

namespace profdb::report {

/// 1 or 0, as in SQL; in Python a bool.
struct Flag {
  bool is_set = false;
};

/// One text with spaces between the words, or null; in Python a list.
struct Words {
  std::vector<std::string> words;
};

/// The text of a JSON array, which becomes that array; empty text becomes null.
struct JsonList {
  std::string text;
};

struct Type {
  std::string python;
  std::string typescript;
};

struct RecordType {
  struct Field {
    std::string name;
    Type type;
    bool may_be_absent = false;
  };

  std::string name;
  std::vector<Field> fields;
};

/// Each stands after those that its fields have.
using RecordTypes = std::vector<RecordType>;

/// Null for empty text.
inline std::optional<std::string> nullable(std::string text) {
  return text.empty() ? std::nullopt : std::optional(std::move(text));
}

template <class T>
std::optional<T> only_if(bool condition, T value) {
  return condition ? std::optional(std::move(value)) : std::nullopt;
}

Json json_of_cell(const Cell& cell);
/// A list or an object becomes JSON text.
Cell cell_of_json(const Json& value);
Json json_of_words(const Words& words);
Json json_of_list(const JsonList& list);

class Fields {
 public:
  /// The first call counts, so that a record can go on with the fields of another.
  void of_type(const char* name) {
    if (type_.name.empty()) type_.name = name;
  }

  /// A name that is given again keeps its place.
  template <class T>
  void operator()(const char* name, const T& value) {
    types_ == nullptr ? void(json_[name] = json_of(value)) : declare({name, type_of<T>(*types_)});
  }

  /// For a field that only some results have.
  template <class T>
  void where(bool is_present, const char* name, const T& value) {
    if (types_ != nullptr) return declare({name, type_of<T>(*types_), true});
    if (is_present) json_[name] = json_of(value);
  }

  template <class T>
  static Json json_of(const T& value) {
    if constexpr (requires(Fields fields) { describe(fields, value); }) {
      Fields fields;
      describe(fields, value);
      return std::move(fields.json_);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? json_of(*value) : Json();
    } else if constexpr (kIsList<T>) {
      return array_of(value, json_of<typename T::value_type>);
    } else if constexpr (requires { name_of(value); }) {
      return name_of(value);
    } else if constexpr (std::is_same_v<T, Flag>) {
      return value.is_set ? 1 : 0;
    } else if constexpr (std::is_same_v<T, Words>) {
      return json_of_words(value);
    } else if constexpr (std::is_same_v<T, JsonList>) {
      return json_of_list(value);
    } else if constexpr (std::is_same_v<T, Cell>) {
      return json_of_cell(value);
    } else {
      return value;
    }
  }

  /// Adds the records that it consists of to `types`.
  template <class T>
  static Type type_of(RecordTypes& types) {
    if constexpr (requires(Fields fields, T value) { describe(fields, value); }) {
      Fields fields;
      fields.types_ = &types;
      describe(fields, T());
      return fields.finish_type();
    } else if constexpr (requires(T value) { value.has_value(); }) {
      const Type inner = type_of<typename T::value_type>(types);
      return {inner.python + " | None", inner.typescript + " | null"};
    } else if constexpr (kIsList<T>) {
      const Type inner = type_of<typename T::value_type>(types);
      return {"list[" + inner.python + "]", inner.typescript + "[]"};
    } else if constexpr (std::is_convertible_v<T, std::string_view> ||
                         requires(T value) { name_of(value); }) {
      return {"str", "string"};
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, Flag>) {
      return {"bool", std::is_same_v<T, bool> ? "boolean" : "number"};
    } else if constexpr (std::is_same_v<T, Words>) {
      return {"list[str]", "string | null"};
    } else if constexpr (std::is_same_v<T, JsonList>) {
      return {"list[object] | None", "unknown[] | null"};
    } else if constexpr (std::is_same_v<T, Cell>) {
      return {"float | str | None", "number | string | null"};
    } else {
      static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>, "this type has no describe()");
      return {std::is_floating_point_v<T> ? "float" : "int", "number"};
    }
  }

 private:
  template <class T>
  static constexpr bool kIsList = requires(T value) { value.emplace_back(); };

  void declare(RecordType::Field field);
  Type finish_type();

  Json json_ = Json::object();
  RecordTypes* types_ = nullptr;  ///< Null while a value is described.
  RecordType type_;
};

template <class T>
Json json_of(const T& value) {
  return Fields::json_of(value);
}

/// Indented. What is infinite becomes null.
void print_document(Output& out, const Json& document);

/// A row for each of an array of objects, with the keys of `like` as its columns.
void print_objects(Output& out, Format format, const Json& like, const Json& objects);

template <class Row>
void print_records(Output& out, Format format, const std::vector<Row>& rows) {
  print_objects(out, format, json_of(Row()), json_of(rows));
}

}  // namespace profdb::report
