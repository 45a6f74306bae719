#include "gpu/sass.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"
#include "gpu/opcodes.h"

namespace profdb::gpu {
namespace {

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool has_target(std::string_view opcode) {
  return opcode.starts_with("WARPSYNC.COLLECTIVE") ||
         is_any_of(base_opcode(opcode), {"BRA", "BRX", "BRXU", "JMP", "JMX", "BSSY", "CALL", "RET", "LEPC",
                                         "SSY", "PBK", "PCNT", "CAL"});
}

/// "UR" for "UR12"; any other word as it is.
std::string_view without_register_number(std::string_view word) {
  const std::string_view letters = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return is_any_of(letters, {"R", "P", "UR", "UP", "B", "SB"}) ? letters : word;
}

}  // namespace

std::string_view opcode_of(std::string_view sass) {
  // Before Volta, braces enclose two instructions that are issued together.
  sass.remove_prefix(std::min(sass.find_first_not_of("{ \t"), sass.size()));
  if (sass.starts_with('@')) sass = trim(sass.substr(std::min(sass.find(' '), sass.size())));
  return sass.substr(0, sass.find(' '));
}

std::string without_places(std::string_view sass) {
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const bool branches = has_target(opcode_of(sass));
  bool is_in_constant = false;  // in the second brackets of "c[0x0][R2+0x160]"
  std::string text;
  for (sass = trim(sass); !sass.empty();) {
    const std::size_t length =
        std::max<std::size_t>(std::ranges::find_if_not(sass, is_in_word) - sass.begin(), 1);
    const std::string_view token = sass.substr(0, length);
    sass.remove_prefix(length);
    // "desc[UR4][R2.64+0x10]" is in global memory.
    if (token == "[") is_in_constant = text.ends_with(']') && !text.ends_with("desc[UR]");
    if (token == "]") is_in_constant = false;

    if (token.starts_with("0x") && (is_in_constant || (branches && sass.empty()))) {
      if (text.ends_with('-')) text.pop_back();
    } else if (token == "reuse" && text.ends_with('.')) {
      text.pop_back();
    } else if (token != " " || !text.ends_with(' ')) {
      text += without_register_number(token);
    }
  }
  return text;
}

std::optional<std::uint64_t> branch_target(std::string_view sass) {
  sass = trim(sass);
  const std::string_view last = sass.substr(sass.find_last_of(" ,") + 1);
  const char* const end = last.data() + last.size();
  std::uint64_t target = 0;
  if (!has_target(opcode_of(sass)) || !last.starts_with("0x") ||
      std::from_chars(last.data() + 2, end, target, 16).ptr != end)
    return std::nullopt;
  return target;
}

bool is_tensor_opcode(std::string_view opcode) { return base_opcode(opcode).ends_with("MMA"); }

bool is_fp64_opcode(std::string_view opcode) {
  const std::string_view base = base_opcode(opcode);
  return is_any_of(base, {"DADD", "DMUL", "DFMA", "DSETP", "DSET", "DMNMX"}) ||
         (is_any_of(base, {"F2F", "F2I", "I2F", "FRND"}) && contains(opcode, ".F64"));
}

std::uint64_t bytes_moved_by(std::string_view opcode) {
  for (const std::string_view modifier : split(opcode, '.')) {
    if (modifier == "128") return 16;
    if (modifier == "64") return 8;
    if (is_any_of(modifier, {"U16", "S16"})) return 2;
    if (is_any_of(modifier, {"U8", "S8"})) return 1;
  }
  return 4;
}

}  // namespace profdb::gpu
