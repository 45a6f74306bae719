#include "ingest/benchmark/document.h"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <new>

#include "base/fail.h"
#include "base/text.h"

namespace profdb::ingest::benchmark {
namespace {

/// RapidJSON's own does not look whether it got the memory.
struct CheckedAllocator : rapidjson::CrtAllocator {
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls an allocator
  void* Malloc(std::size_t size) { return Realloc(nullptr, 0, size); }
  void* Realloc(void* block, std::size_t old_size, std::size_t new_size) {
    void* grown = CrtAllocator::Realloc(block, old_size, new_size);
    if (grown == nullptr && new_size > 0) throw std::bad_alloc();
    return grown;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

using Document =
    rapidjson::GenericDocument<rapidjson::UTF8<>, rapidjson::MemoryPoolAllocator<CheckedAllocator>,
                               CheckedAllocator>;
using JsonValue = Document::ValueType;

const JsonValue& value_at(const void* value) {
  static const JsonValue kNull;
  return value != nullptr ? *static_cast<const JsonValue*>(value) : kNull;
}

std::string_view view_of(const JsonValue& string) { return {string.GetString(), string.GetStringLength()}; }

}  // namespace

Node Node::operator[](std::string_view key) const {
  const JsonValue& it = value_at(value_);
  if (!it.IsObject()) return Node();
  for (auto member = it.MemberBegin(); member != it.MemberEnd(); ++member) {
    if (view_of(member->name) == key) return Node(&member->value);
  }
  return Node();
}

bool Node::exists() const { return !value_at(value_).IsNull(); }
bool Node::is_true() const { return value_at(value_).IsTrue(); }
bool Node::is_array() const { return value_at(value_).IsArray(); }

std::string Node::text() const {
  const JsonValue& it = value_at(value_);
  if (it.IsBool()) return it.IsTrue() ? "true" : "false";
  return it.IsString() ? std::string(view_of(it)) : "";
}

std::optional<double> Node::number() const { return number_in(text()); }

std::vector<Node> Node::items() const {
  std::vector<Node> items;
  const JsonValue& it = value_at(value_);
  for (rapidjson::SizeType i = 0; it.IsArray() && i < it.Size(); ++i) items.emplace_back(&it[i]);
  return items;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  std::vector<std::pair<std::string, Node>> members;
  const JsonValue& it = value_at(value_);
  if (!it.IsObject()) return members;
  for (auto member = it.MemberBegin(); member != it.MemberEnd(); ++member)
    members.emplace_back(view_of(member->name), Node(&member->value));
  return members;
}

std::optional<double> number_in(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::size_t find_document(std::string_view text) {
  static const RE2 kStart(
      R"((?m)(?:^|\r)(?:\xef\xbb\xbf)?[ \t]*(?:window\.BENCHMARK_DATA\s*=\s*)?((?:\[\s*)?\{\s*"))",
      RE2::Latin1);
  re2::StringPiece start;
  const bool is_found = RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), kStart, &start);
  return is_found ? static_cast<std::size_t>(start.data() - text.data()) : std::string_view::npos;
}

void for_each_document(const std::string& text, const std::function<void(Node)>& visit) {
  constexpr unsigned kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseStopWhenDoneFlag |
                              rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseTrailingCommasFlag;
  for (std::string_view rest = text;;) {
    const std::size_t start = find_document(rest);
    if (start == std::string_view::npos) return;
    rest.remove_prefix(start);
    rapidjson::StringStream stream(rest.data());  // NOLINT(*-stringview-data-usage): it ends with `text`
    Document document;
    if (document.ParseStream<kFlags>(stream).HasParseError()) {
      rest.remove_prefix(std::min(std::max(document.GetErrorOffset(), stream.Tell()), rest.size()));
      if (trim(rest).empty())
        fail(ErrorKind::BadInput, "its JSON is cut short; did the benchmark run to its end?");
      fail(ErrorKind::BadInput, "it is not valid JSON on line {}: {}",
           1 + std::count(text.data(), rest.data(), '\n'),
           rapidjson::GetParseError_En(document.GetParseError()));
    }
    visit(Node(static_cast<const JsonValue*>(&document)));
    rest.remove_prefix(stream.Tell());
  }
}

}  // namespace profdb::ingest::benchmark
