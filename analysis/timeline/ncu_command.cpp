#include "analysis/timeline/traced_kernels.h"
#include "base/text.h"
#include "gpu/kernel_name_spelling.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace profdb::analysis {
namespace {

constexpr std::size_t kLongestSymbol = 120;
constexpr std::size_t kLongestFileName = 40;
constexpr std::size_t kLongestRun = 4;  // of tokens

/// Demanglers agree on the names and numbers in a signature, and on little between them. ncu writes "(int)4"
/// for 4, and by default drops inner namespaces.
struct Token {
  std::string pattern;
  /// What stands before it if it follows the token before directly; empty if it does not.
  std::optional<std::string> gap;
  bool is_rare = false;  ///< It can be searched for by itself, unlike a number or "int".
};

constexpr const char* kBeforeName = R"(\W+(const )?(\w+::)*)";

Token token_for(const std::string& word) {
  static const RE2 kBuiltIn("unsigned|signed|long|short|int|bool|char");
  if (word == "*") return {R"(\*)", "( const)? *"};
  if (word.starts_with('('))
    return {fmt::format(R"((#|instance ){}\b)", word.substr(10, word.size() - 11)), {}, true};
  if (std::isdigit(static_cast<unsigned char>(word[0])) == 0)
    return {fmt::format(R"(\b{}\b)", word), kBeforeName, !RE2::FullMatch(word, kBuiltIn)};
  const char* as_bool = word == "0" ? "|false" : word == "1" ? "|true" : "";
  return {fmt::format(R"(({}[ul]*{})\b)", word, as_bool), R"(\W+([\w: ]+\))?)"};
}

/// `function` is a pattern. The parameters of a template are left out, as ncu writes them as T1, T2.
std::vector<Token> tokens_of(const gpu::KernelName& kernel, const std::string& function) {
  static const RE2 kToken(R"((\(instance \d+\)|\w+::|\w+|\*))");
  std::string_view text = kernel.spelled;
  const bool is_template = gpu::without_parameters(text).ends_with('>');
  if (is_template) text = gpu::without_parameters(text);
  text.remove_prefix(std::min(text.size(), text.find(kernel.function) + kernel.function.size()));

  std::vector<Token> tokens = {{function, {}, true}};
  re2::StringPiece rest(text.data(), text.size());
  for (std::string word; RE2::FindAndConsume(&rest, kToken, &word);) {
    if (!word.ends_with("::") && word != "const" && word != "operator") tokens.push_back(token_for(word));
  }
  tokens.push_back({is_template ? R"(>\()" : R"(\)$)", "[ &>(]*"});
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    Token& it = tokens[i];
    const auto holds = [&](const std::string& gap, const std::string& name) {
      return RE2::PartialMatch(name, RE2(tokens[i - 1].pattern + gap + it.pattern, RE2::Quiet));
    };
    if (it.gap && !holds(*it.gap, kernel.signature)) it.gap.reset();
    if (it.gap == kBeforeName && holds(R"(\W+)", kernel.signature) && holds(R"(\W+)", kernel.spelled))
      it.gap = R"(\W+)";
  }
  return tokens;
}

/// Finds a regular expression that matches one signature, and none of some others.
class PatternSearch {
 public:
  PatternSearch(const gpu::KernelName& kernel, std::vector<const gpu::KernelName*> rivals,
                const std::string& function)
      : kernel_(kernel), rivals_(std::move(rivals)), tokens_(tokens_of(kernel, function)) {}

  /// Takes in runs of tokens, the shortest that rules out most rivals first. Empty if some are left.
  std::optional<std::string> run() {
    chosen_[0] = true;
    if (misses(pattern_of(chosen_))(&kernel_)) return std::nullopt;
    std::erase_if(rivals_, misses(pattern_of(chosen_)));
    while (!rivals_.empty()) {
      std::vector<bool> best;
      std::ptrdiff_t most = 0;
      for (std::size_t length = 1; most == 0 && length < 2 * tokens_.size();
           length += length < kLongestRun ? 1 : length) {
        for (std::size_t first = 0; first < tokens_.size() && most < std::ssize(rivals_); ++first) {
          if (!tokens_[first].is_rare) continue;
          std::vector<bool> tried = chosen_;
          std::fill_n(tried.begin() + static_cast<std::ptrdiff_t>(first),
                      std::min(length, tokens_.size() - first), true);
          const auto is_missed = misses(pattern_of(tried));
          if (const auto count = std::ranges::count_if(rivals_, is_missed);
              count > most && !is_missed(&kernel_))
            std::tie(best, most) = std::tie(tried, count);
        }
      }
      if (most == 0) return std::nullopt;
      std::erase_if(rivals_, misses(pattern_of(chosen_ = best)));
    }
    return pattern_of(chosen_);
  }

 private:
  static std::function<bool(const gpu::KernelName*)> misses(const std::string& pattern) {
    return [regex = std::make_shared<RE2>(pattern, RE2::Quiet)](const gpu::KernelName* it) {
      return !RE2::PartialMatch(it->signature, *regex);
    };
  }

  std::string pattern_of(const std::vector<bool>& chosen) const {
    std::string pattern = tokens_[0].pattern;
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (!chosen[i]) continue;
      const Token& it = tokens_[i];
      (pattern += chosen[i - 1] && it.gap ? *it.gap : ".*") += it.pattern;
    }
    return replace_all(pattern, R"(\b\W)", R"(\W)");
  }

  const gpu::KernelName& kernel_;
  std::vector<const gpu::KernelName*> rivals_;
  std::vector<Token> tokens_;
  std::vector<bool> chosen_ = std::vector<bool>(tokens_.size());
};

/// Empty where no filter that holds in every spelling tells it from the others.
std::string filter_for(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  const auto is_namesake = [&](const gpu::KernelName* other) {
    return other->function == kernel.function && other->signature != kernel.signature &&
           contains(other->signature, kernel.function);
  };
  if (std::ranges::none_of(others, is_namesake)) return "-k " + for_shell(kernel.function);
  std::vector<const gpu::KernelName*> rivals;
  for (const gpu::KernelName* other : others) {
    if (other->signature != kernel.signature && contains(other->signature, kernel.function))
      rivals.push_back(other);
  }
  std::string by_symbol =
      kernel.mangled.empty() ? "" : "--kernel-name-base mangled -k " + for_shell(kernel.mangled);
  if (!by_symbol.empty() && kernel.mangled.size() <= kLongestSymbol) return by_symbol;

  const auto filter = [](const std::string& pattern) {
    return "--kernel-name-base demangled -k " + for_shell("regex:" + pattern);
  };
  if (const auto pattern = PatternSearch(kernel, rivals, R"(\b)" + kernel.function + R"(\b)").run())
    return filter(*pattern);
  if (!by_symbol.empty()) return by_symbol;
  const std::string qualified = kernel.spelled.substr(0, kernel.spelled.find_first_of("<(["));
  const auto pattern = PatternSearch(kernel, rivals, "(^| )" + qualified + R"(\b)").run();
  return pattern ? "--rename-kernels off " + filter(*pattern) : "";
}

}  // namespace

std::string ncu_command(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  const std::string filter = filter_for(kernel, others);
  if (filter.empty()) return "";
  std::string file = kernel.function.substr(0, kLongestFileName);
  RE2::GlobalReplace(&file, R"(\W)", "_");
  // ncu puts the first free number for %i, so the commands for namesakes do not collide.
  return fmt::format("ncu --set full {} -c 3 -o {}-%i PROGRAM", filter, for_shell(file));
}

}  // namespace profdb::analysis
