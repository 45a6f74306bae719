#include "gpu/kernel_name_spelling.h"
#include "base/text.h"

#include <cxxabi.h>
#include <re2/re2.h>

#include <cctype>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace profdb::gpu {
namespace {

struct Rewrite {
  Rewrite(const char* from, const char* to) : pattern(from, RE2::Latin1), replacement(to) {}
  RE2 pattern;
  const char* replacement;
};

std::string rewritten(std::string_view text, std::span<const Rewrite> rewrites) {
  std::string result(text);
  for (const Rewrite& rewrite : rewrites) RE2::GlobalReplace(&result, rewrite.pattern, rewrite.replacement);
  return result;
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// "Tile<64>const&" becomes "const Tile<64>&". A constant pointer or method keeps its `const` behind it.
std::string with_const_first(std::string_view text) {
  constexpr std::string_view kConst = "const";
  std::string result;
  std::vector<std::size_t> type_starts = {0};  // in `result`, for each bracket that is open
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::size_t end = at + kConst.size();
    if (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '>') && type_starts.size() > 1 &&
        text.substr(at).starts_with(kConst) && (end == text.size() || !is_word_character(text[end]))) {
      if (result.ends_with(' ')) result.pop_back();
      result.insert(type_starts.back(), "const ");
      at = end - 1;
      continue;
    }
    result += c;
    if (c == '<' || c == '(') type_starts.push_back(result.size());
    if (c == ',') type_starts.back() = result.size();
    if ((c == '>' || c == ')') && type_starts.size() > 1) type_starts.pop_back();
  }
  return result;
}

/// A kernel returns nothing, but may say so at length: "enable_if<!T7,void>::type kernel<int>(T1)".
std::string_view without_return_type(std::string_view text) {
  if (!text.ends_with(')')) return text;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(' && depth == 0) break;
    if (text[at] == ' ' && depth == 0) return text.substr(at + 1);
    depth += static_cast<int>(text[at] == '<') - static_cast<int>(text[at] == '>');
  }
  return text;
}

/// Separate compilation puts a file's id, and its length, before the symbol of a static kernel:
///   __nv_static_24__5527973a_4_s_cu__Z2goPf__Z6kernelPf
std::string_view without_static_prefix(std::string_view symbol) {
  static const RE2 kPrefix(R"((__nv_static_(\d{1,4})_))");
  re2::StringPiece rest(symbol.data(), symbol.size());
  std::string prefix;
  std::size_t length = 0;
  if (!RE2::Consume(&rest, kPrefix, &prefix, &length)) return symbol;
  const std::size_t end = prefix.size() + length;
  if (end < symbol.size() && symbol[end] == '_') return symbol.substr(end + 1);
  const std::size_t inner = symbol.rfind("__Z");
  return inner == std::string_view::npos ? symbol : symbol.substr(inner + 1);
}

std::optional<std::string> demangle_whole(std::string_view symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

/// "lib::kernel<ILi4EEEvv>" for _ZN3lib6kernelILi4EEEvv. The library's demangler refuses long symbols.
std::string demangle_name(std::string_view symbol) {
  static const RE2 kStart("_ZN?L?");
  static const RE2 kLength(R"((\d{1,4}))");
  re2::StringPiece rest(symbol.data(), symbol.size());
  RE2::Consume(&rest, kStart);
  std::vector<std::string> parts;
  for (std::size_t length = 0; RE2::Consume(&rest, kLength, &length) && length <= rest.size();) {
    parts.emplace_back(rest.data(), length);
    rest.remove_prefix(length);
    if (!symbol.starts_with("_ZN")) break;
  }
  return parts.empty() ? std::string(symbol)
                       : join(parts, "::") + '<' + std::string(rest.data(), rest.size()) + '>';
}

}  // namespace

std::string in_one_spelling(std::string_view signature) {
  static const Rewrite kRewrites[] = {
      {R"(^void )", ""},
      {R"((?:<?unnamed>|\(anonymous namespace\)|\{anonymous\})::)", ""},
      {R"(\([^()]+\)(-?\d))", R"(\1)"},         // (int)128, (bool)1
      {R"(\b(\d+)[uUlL]+\b)", R"(\1)"},         // 128ul
      {R"(\btrue\b)", "1"},                     //
      {R"(\bfalse\b)", "0"},                    //
      {R"(\{lambda\()", "[lambda("},            // {lambda(int)#5}
      {R"(\)#(\d+)\})", R"()(instance \1)])"},  //
      {R"(\s*([^\w\s])\s*)", R"(\1)"},          // "float *", "> >"
  };
  return with_const_first(without_return_type(rewritten(signature, kRewrites)));
}

std::string without_build_marks(std::string_view spelled) {
  static const Rewrite kRewrites[] = {
      // nvcc's namespaces for what is private to a file: _GLOBAL__N__5527973a_4_s_cu_1b2c3d4e::
      {R"(\b(?:_GLOBAL__N_|_INTERNAL_)\w*::)", ""},
      // cub::CUB_200600_800_900_NS::, thrust::THRUST_300001_SM_900_NS::, cub::_V_300200_SM_900::
      {R"(\b(?:CUB|THRUST|_V)_\d+\w*::)", ""},
      {R"(\bstd::__\d+::)", "std::"},
      // [lambda(int) (instance 5)], 'lambda3', $_5
      {R"(\(instance \d+\))", ""},
      {R"('lambda\d+')", "'lambda'"},
      {R"(\$_\d+\b)", "$_"},
      // Triton's note of which arguments are aligned: kernel_0d1d2de3c
      {R"(_0[cde]+(?:\d+[cde]*)+\b)", ""},
      // PyTorch Inductor: triton_poi_fused_add_12, triton_poi_fused_add_12_9f3a1c7e,
      // cutlass_fused_mm_9f3a1c7e_0
      {R"(^(triton_(?:poi|red|per|tem|for|spl|mix|unk)_\w*?|cutlass_fused_\w*?))"
       R"((?:_[0-9a-f]{6,})?(?:_\d+(?:_[0-9a-z]+)?)?\b)",
       R"(\1)"},
      // Julia: julia__5_6739. Numba: copy[v1,cw51cXTL...]
      {R"(^(julia_\w+)_\d+\b)", R"(\1)"},
      {R"((\[(?:abi:)?v)\d+([,\]]))", R"(\1\2)"},
      // A Julia kernel that is named after its place: update__FILE_src_cache_jl_L120
      {R"(^(\w+_jl)_L\d+\b)", R"(\1)"},
      // OpenACC's line number, in the symbol main_34_gpu__red and in the name sigma_gpp_gpu_34
      {R"(_\d+(_gpu(?:_+red)?)\b)", R"(\1)"},
      {R"(_gpu_\d+$)", "_gpu"},
      // OpenMP: nvkernel_main_F1L34_2, __omp_offloading_fd02_1a2b3c_main_l34
      {R"(^(nvkernel_\w+)_F\d+L\d+_\d+\b)", R"(\1)"},
      {R"(^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(\w+)_l\d+\b)", R"(__omp_offloading_\1)"},
  };
  return rewritten(spelled, kRewrites);
}

std::string without_namespaces(std::string_view spelled) {
  static const Rewrite kRewrites[] = {{R"(\b\w+::)", ""}};
  return rewritten(spelled, kRewrites);
}

std::string_view without_parameters(std::string_view spelled) {
  if (!spelled.ends_with(')')) return spelled;
  int depth = 0;
  for (std::size_t at = spelled.size(); at-- > 0;) {
    depth += static_cast<int>(spelled[at] == ')') - static_cast<int>(spelled[at] == '(');
    if (depth == 0) return spelled.substr(0, at);
  }
  return spelled;
}

std::string fullest_signature(std::string_view function, std::string_view demangled,
                              std::string_view mangled) {
  demangled = without_static_prefix(demangled);
  const bool says_nothing = demangled == without_static_prefix(function) || demangled.starts_with("_Z");
  if (!says_nothing || demangled.ends_with(')')) return std::string(demangled);
  const std::string_view symbol = mangled.empty() ? demangled : without_static_prefix(mangled);
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  return demangle_whole(symbol).value_or(std::string(demangled));
}

std::string demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  // Older demanglers lack the 16-bit floats, so two built-in types that no kernel uses stand in for them.
  const std::string older = replace_all(replace_all(symbol, "DF16b", "Df"), "DF16_", "Dd");
  if (const std::optional<std::string> text = demangle_whole(older))
    return replace_all(replace_all(*text, "decimal32", "__bf16"), "decimal64", "_Float16");
  if (std::optional<std::string> text = demangle_whole(symbol)) return std::move(*text);
  return demangle_name(symbol);
}

}  // namespace profdb::gpu
