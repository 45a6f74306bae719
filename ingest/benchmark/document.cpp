#include "ingest/benchmark/document.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace profdb::ingest::benchmark {

/// Takes what RapidJSON reads. Its own tree does not compile with newer compilers.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): this is how RapidJSON calls a handler
  bool Null() { return add(Node::Kind::Null); }
  bool Bool(bool value) { return add(Node::Kind::Scalar, value ? "true" : "false"); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return add(Node::Kind::Scalar, {text, size});
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_.assign(text, size);
    return true;
  }
  bool StartObject() { return enter(Node::Kind::Object); }
  bool StartArray() { return enter(Node::Kind::Array); }
  bool EndObject(rapidjson::SizeType /*count*/) { return leave(); }
  bool EndArray(rapidjson::SizeType /*count*/) { return leave(); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  const Node& root() const { return top_.children_.front(); }

 private:
  static constexpr std::size_t kMostLevels = 64;
  static constexpr std::size_t kMostValues = 8'000'000;

  bool add(Node::Kind kind, std::string_view text = {}) {
    if (++values_ > kMostValues)
      fail(ErrorKind::BadInput, "its JSON has more than the limit of {} values", kMostValues);
    Node& node = open_.back()->children_.emplace_back();
    node.kind_ = kind;
    node.key_ = std::exchange(key_, {});
    node.text_ = text;
    return true;
  }

  bool enter(Node::Kind kind) {
    if (open_.size() > kMostLevels)
      fail(ErrorKind::BadInput, "its JSON is nested past the limit of {} levels", kMostLevels);
    add(kind);
    open_.push_back(&open_.back()->children_.back());
    return true;
  }

  bool leave() {
    open_.pop_back();
    return true;
  }

  Node top_;
  std::vector<Node*> open_ = {&top_};
  std::string key_;
  std::size_t values_ = 0;
};

const Node& Node::operator[](std::string_view key) const {
  static const Node kMissing;
  const auto found = std::ranges::find(members(), key, &Node::key);
  return found == members().end() ? kMissing : *found;
}

std::optional<double> Node::number() const {
  const std::string_view text = trim(text_);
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

void for_each_document(const std::string& text, const std::function<void(const Node&)>& visit) {
  constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag;
  for (std::string_view rest = text;;) {
    const std::size_t start = find_document(rest);
    if (start == std::string_view::npos) return;
    rest.remove_prefix(start);
    rapidjson::StringStream stream(rest.data());  // NOLINT(*-stringview-data-usage): it ends with `text`
    TreeBuilder tree;
    if (const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, tree);
        result.IsError()) {
      rest.remove_prefix(std::min(std::max(result.Offset(), stream.Tell()), rest.size()));
      if (trim(rest).empty())
        fail(ErrorKind::BadInput, "its JSON is cut short; did the benchmark run to its end?");
      fail(ErrorKind::BadInput, "it is not valid JSON on line {}: {}",
           1 + std::count(text.data(), rest.data(), '\n'), rapidjson::GetParseError_En(result.Code()));
    }
    visit(tree.root());
    rest.remove_prefix(stream.Tell());
  }
}

}  // namespace profdb::ingest::benchmark
