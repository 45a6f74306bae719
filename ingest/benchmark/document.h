#pragma once

// JSON as benchmark tools write it: with NaN and Infinity, with numbers in quotes, and among other output.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace profdb::ingest::benchmark {

/// A part of a document. What is missing, or of another kind than is asked for, reads as empty.
class Node {
 public:
  explicit Node(const void* value = nullptr) : value_(value) {}

  Node operator[](std::string_view key) const;

  /// False for null too.
  bool exists() const;
  bool is_true() const;
  bool is_array() const;
  /// Of a string, a number or a truth value.
  std::string text() const;
  /// Also NaN.
  std::optional<double> number() const;

  std::vector<Node> items() const;
  std::vector<std::pair<std::string, Node>> members() const;

 private:
  const void* value_;  ///< RapidJSON's
};

/// A whole text that is a number as C writes it.
std::optional<double> number_in(std::string_view text);

/// Where the first object, or array of objects, begins a line; npos if none does.
std::size_t find_document(std::string_view text);

/// Visits each document of a text. Throws for one that is damaged.
void for_each_document(const std::string& text, const std::function<void(Node)>& visit);

}  // namespace profdb::ingest::benchmark
