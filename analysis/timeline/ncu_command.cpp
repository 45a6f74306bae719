#include "analysis/timeline/traced_kernels.h"
#include "base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

namespace profdb::analysis {
namespace {

constexpr std::size_t kLongestSymbol = 120;
constexpr std::size_t kMostWords = 4;
constexpr std::size_t kLongestFileName = 40;

/// The names and numbers after the function's name. Demanglers differ in all the rest.
std::vector<std::string> words_of(const gpu::KernelName& kernel) {
  static const RE2 word(R"(([A-Za-z_]\w*|\d+)[ul]*)");
  static const RE2 varies(
      "lambda|anonymous|namespace|unnamed|operator|instance|const|unsigned|long|int|bool|char|true|false|"
      "T\\d+|\\d");
  const std::size_t name = kernel.signature.find(kernel.function);
  if (name == std::string::npos) return {};
  re2::StringPiece rest(kernel.signature);
  rest.remove_prefix(name + kernel.function.size());
  std::vector<std::string> words;
  for (std::string next; RE2::FindAndConsume(&rest, word, &next);) {
    if (!RE2::FullMatch(next, varies)) words.push_back(next);
  }
  return words;
}

/// "regex:elementwise_kernel.*MulFunctor": adds words for as long as each rules out more of the namesakes.
std::string pattern_for(const gpu::KernelName& kernel, std::vector<const gpu::KernelName*> namesakes) {
  const std::vector<std::string> words = words_of(kernel);
  std::vector<bool> is_chosen(words.size());
  for (std::size_t round = 0; round < kMostWords && !namesakes.empty() && !words.empty(); ++round) {
    std::vector<std::ptrdiff_t> ruled_out;
    const auto lacks = [](const std::string& word) {
      return
          [&word](const gpu::KernelName* other) { return other->signature.find(word) == std::string::npos; };
    };
    ruled_out.reserve(words.size());
    for (const std::string& word : words) ruled_out.push_back(std::ranges::count_if(namesakes, lacks(word)));
    const auto best = std::ranges::max_element(ruled_out) - ruled_out.begin();
    if (ruled_out[best] == 0) break;
    is_chosen[best] = true;
    std::erase_if(namesakes, lacks(words[best]));
  }
  std::string pattern = "regex:" + RE2::QuoteMeta(kernel.function);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_chosen[i]) pattern += ".*" + words[i];
  }
  return pattern;
}

std::string filter_for(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  std::vector<const gpu::KernelName*> namesakes;
  for (const gpu::KernelName* other : others) {
    if (other->function == kernel.function && other->stable != kernel.stable) namesakes.push_back(other);
  }
  if (namesakes.empty()) return "-k " + for_shell(kernel.function);
  if (!kernel.mangled.empty() && kernel.mangled.size() <= kLongestSymbol) {
    return "--kernel-name-base mangled -k " + for_shell(kernel.mangled);
  }
  return "--kernel-name-base demangled -k " + for_shell(pattern_for(kernel, std::move(namesakes)));
}

}  // namespace

std::string ncu_command(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  std::string file = kernel.function.substr(0, kLongestFileName);
  RE2::GlobalReplace(&file, R"(\W)", "_");
  // ncu puts the first free number for %i, so the commands for namesakes do not collide.
  return fmt::format("ncu --set full {} -c 3 -o {}-%i PROGRAM", filter_for(kernel, others), for_shell(file));
}

}  // namespace profdb::analysis
