#pragma once

// JSON as benchmark tools write it: with NaN and Infinity, with numbers in quotes, and among other output.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profdb::ingest::benchmark {

/// A part of a document. What is missing, or of another kind than is asked for, reads as empty.
class Node {
 public:
  const Node& operator[](std::string_view key) const;

  /// False for null too.
  bool exists() const { return kind_ != Kind::Null; }
  bool is_true() const { return text_ == "true"; }
  bool is_array() const { return kind_ == Kind::Array; }
  /// Of a string, a number or a truth value.
  const std::string& text() const { return text_; }
  /// Also NaN.
  std::optional<double> number() const;

  /// In its object.
  const std::string& key() const { return key_; }
  std::span<const Node> items() const { return is_array() ? std::span(children_) : std::span<const Node>(); }
  std::span<const Node> members() const {
    return is_array() ? std::span<const Node>() : std::span(children_);
  }

 private:
  friend class TreeBuilder;
  enum class Kind : std::uint8_t { Null, Scalar, Array, Object };

  Kind kind_ = Kind::Null;
  std::string key_;
  std::string text_;
  std::vector<Node> children_;
};

/// Where the first object, or array of objects, begins a line; npos if none does.
std::size_t find_document(std::string_view text);

/// Visits each document of a text. Throws for one that is damaged.
void for_each_document(const std::string& text, const std::function<void(const Node&)>& visit);

}  // namespace profdb::ingest::benchmark
