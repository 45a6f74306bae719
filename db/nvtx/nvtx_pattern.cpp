#include "db/nvtx/nvtx_pattern.h"

#include <re2/re2.h>

#include <span>
#include <utility>

#include "base/fail.h"

namespace profdb::sql {
namespace {

constexpr std::string_view kRegexPrefix = "regex:";
constexpr std::string_view kSpecial = "@,[]/*+\\";

struct Character {
  char value = 0;
  bool escaped = false;

  bool is(char special) const { return !escaped && value == special; }
};
using Characters = std::span<const Character>;

std::vector<Characters> split_at(Characters text, char separator) {
  std::vector<Characters> pieces;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || text[i].is(separator)) {
      pieces.push_back(text.subspan(start, i - start));
      start = i + 1;
    }
  }
  return pieces;
}

bool is_only(Characters text, char special) { return text.size() == 1 && text[0].is(special); }

class Parser {
 public:
  explicit Parser(std::string_view text) : pattern_{.text = std::string(text)} {}

  NvtxPattern parse() {
    std::string_view text = pattern_.text;
    pattern_.regex = text.starts_with(kRegexPrefix);
    if (pattern_.regex) text.remove_prefix(kRegexPrefix.size());
    if (text.empty()) refuse("it is empty; name a range, as in 'forward/'");

    const std::vector<Character> characters = read_escapes(text);
    const std::vector<Characters> parts = split_at(characters, '@');
    if (parts.size() > 2) {
      refuse(R"(it names more than one domain; use one filter for each, or write \@ for an @ in a name)");
    }
    if (parts.size() == 2) pattern_.domain = name_of(parts.front(), "the domain before '@'");
    read_ranges(parts.back());
    if (pattern_.steps.size() > kMostNvtxNames) refuse(fmt::format("it has over {} names", kMostNvtxNames));
    return std::move(pattern_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    fail(ErrorKind::InvalidArgument, "NVTX filter '{}': {}", pattern_.text, cause);
  }

  std::vector<Character> read_escapes(std::string_view text) const {
    std::vector<Character> characters;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool escaped = text[i] == '\\';
      if (escaped && ++i == text.size()) refuse(R"(it ends in a backslash; write \\ for one in a name)");
      characters.push_back({text[i], escaped});
    }
    return characters;
  }

  void read_ranges(Characters text) {
    text = without_anchors(text);
    std::vector<Characters> pieces = split_at(text, '/');
    pattern_.push_pop = pattern_.at_bottom || pattern_.at_top || pieces.size() > 1;
    if (!pattern_.push_pop) {
      for (const Characters name : split_at(text, ',')) pattern_.steps.push_back({name_of(name, "a range")});
      return;
    }
    if (pieces.size() > 1 && pieces.back().empty()) pieces.pop_back();
    read_stack(pieces);
  }

  /// In a regular expression, "/[" at the start and "/]" at the end are the brackets of a character class.
  Characters without_anchors(Characters text) {
    if (pattern_.regex && text.size() > 1 && text[0].is('/') && text[1].is('[')) {
      text = text.subspan(1);
    } else if (!text.empty() && text.front().is('[')) {
      pattern_.at_bottom = true;
      text = text.subspan(1);
    }
    if (text.empty() || !text.back().is(']')) return text;

    text = text.first(text.size() - 1);
    if (pattern_.regex && !text.empty() && text.back().is('/')) {
      closed_class_.assign(text.begin(), text.end());
      closed_class_.back().value = ']';
      return closed_class_;
    }
    pattern_.at_top = true;
    return text;
  }

  void read_stack(const std::vector<Characters>& pieces) {
    for (const Characters end : {pieces.front(), pieces.back()}) {
      if (is_only(end, '*') || is_only(end, '+')) {
        refuse("* and + stand between two ranges, as in 'A/*/B'; 'B/' alone matches at any depth");
      }
    }
    NvtxPattern::Step step;
    for (const Characters piece : pieces) {
      if (is_only(piece, '*')) {
        step.or_more = true;
      } else if (is_only(piece, '+')) {
        ++step.between;
      } else {
        step.name = name_of(piece, "a range");
        pattern_.steps.push_back(std::exchange(step, {}));
      }
    }
  }

  std::string name_of(Characters text, std::string_view what) const {
    if (text.empty()) refuse(fmt::format("{} has no name", what));
    std::string name;
    for (const Character character : text) {
      // The separators mean nothing to a regular expression; every other escape is its own, like \d.
      const bool is_separator = std::string_view("@,/").find(character.value) != std::string_view::npos;
      if (pattern_.regex && character.escaped && !is_separator) name += '\\';
      name += character.value;
    }
    if (pattern_.regex) check_regex(name);
    return name;
  }

  void check_regex(const std::string& expression) const {
    const RE2 compiled(expression, RE2::Quiet);
    if (compiled.ok()) return;
    refuse(fmt::format(
        "'{}' is not a regular expression ({}){}", expression, compiled.error(),
        pattern_.at_top ? "; a last ] means the top of the stack, so write /] to close a class" : ""));
  }

  NvtxPattern pattern_;
  std::vector<Character> closed_class_;
};

}  // namespace

NvtxPattern parse_nvtx_pattern(std::string_view text) { return Parser(text).parse(); }

std::string escape_nvtx_name(std::string_view name) {
  std::string escaped = name.starts_with(kRegexPrefix) ? "\\" : "";
  for (const char character : name) {
    if (kSpecial.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace profdb::sql
