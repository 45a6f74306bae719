#include "gpu/function_name.h"

#include <cstddef>

#include "base/text.h"

namespace profdb::gpu {
namespace {

/// Without the bracketed group that it ends in, if any. Angle brackets inside round ones may be operators.
std::string_view without_last_group(std::string_view text, char open, char close) {
  if (!text.ends_with(close)) return text;
  int depth = 0;
  int parentheses = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    const char c = text[at];
    if (c == close && parentheses == 0) {
      ++depth;
    } else if (c == open && parentheses == 0) {
      if (--depth == 0) return trim(text.substr(0, at));
    } else if (c == ')' || c == '(') {
      parentheses += c == ')' ? 1 : -1;
    }
  }
  // Unbalanced, as with `operator>` in a lambda's name: the first bracket is the best guess.
  return trim(text.substr(0, text.find(open)));
}

}  // namespace

std::string_view function_name(std::string_view demangled) {
  // Peeled from the right, since a return type can have brackets too: `enable_if<!T7, void>::type
  // kernel<...`.
  std::string_view name = is_cut_short(demangled) ? demangled.substr(0, demangled.find_first_of("<("))
                                                  : without_last_group(demangled, '(', ')');
  name = without_last_group(name, '<', '>');
  name = without_last_group(name, '[', ']');  // ABI tags, as Numba's kernels have
  const bool is_signature = name.size() < demangled.size();
  name.remove_prefix(name.find_last_of(is_signature ? ": " : ":") + 1);
  return name.empty() ? demangled : name;
}

}  // namespace profdb::gpu
