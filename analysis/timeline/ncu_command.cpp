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

/// Demanglers agree on the names and numbers in a signature, and on little between them.
constexpr std::string_view kBetweenTokens = R"(\W+((unsigned|long|short|int|char|bool)\W+)*)";

struct Token {
  std::string pattern;
  bool is_name = false;
  bool follows_directly = false;  ///< Of a number: only kBetweenTokens stands before it.
};

/// The function's name, and what follows it up to the parameters of a template, which ncu writes as T1, T2.
std::vector<Token> tokens_of(const gpu::KernelName& kernel) {
  static const RE2 kToken(R"((\(instance \d+\)|\w+::|\w+|\*))");
  static const RE2 kVaries("lambda|operator|const|unsigned|signed|long|short|int|bool|char");
  std::string_view text = kernel.spelled;
  if (const std::string_view head = gpu::without_parameters(text); head.ends_with('>')) text = head;
  text.remove_prefix(std::min(text.size(), text.find(kernel.function) + kernel.function.size()));

  std::vector<Token> tokens = {{R"(\b)" + RE2::QuoteMeta(kernel.function) + R"(\b)", true}};
  re2::StringPiece rest(text.data(), text.size());
  bool is_direct = true;
  for (std::string word; RE2::FindAndConsume(&rest, kToken, &word);) {
    if (word.starts_with("(instance ")) {
      tokens.push_back({fmt::format(R"((#|instance ){}\b)", word.substr(10, word.size() - 11))});
      is_direct = false;
    } else if (word.ends_with("::") || word == "*" || RE2::FullMatch(word, kVaries)) {
      is_direct = false;
    } else if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      const char* as_bool = word == "0" ? "|false" : word == "1" ? "|true" : "";
      tokens.push_back(
          {fmt::format(R"(\b({}[ul]*{})\b)", word, as_bool), false, std::exchange(is_direct, true)});
    } else {
      tokens.push_back({fmt::format(R"(\b{}\b)", word), true, std::exchange(is_direct, true)});
    }
  }
  // An enumerator stands behind its type.
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    Token& it = tokens[i];
    it.follows_directly =
        it.follows_directly && !it.is_name &&
        RE2::PartialMatch(kernel.signature, tokens[i - 1].pattern + std::string(kBetweenTokens) + it.pattern);
  }
  return tokens;
}

/// Finds a regular expression that matches one signature, and none of some others.
class PatternSearch {
 public:
  PatternSearch(const gpu::KernelName& kernel, std::vector<const gpu::KernelName*> rivals)
      : kernel_(kernel), rivals_(std::move(rivals)) {}

  /// Takes in runs of tokens, the shortest that rules out most rivals first. Empty if some are left.
  std::optional<std::string> run() {
    chosen_[0] = true;
    std::erase_if(rivals_, misses(pattern_of(chosen_)));
    while (!rivals_.empty()) {
      std::vector<bool> best;
      std::ptrdiff_t most = 0;
      for (std::size_t length = 1; most == 0 && length <= tokens_.size();
           length += length < kLongestRun ? 1 : length) {
        for (std::size_t first = 0; first < tokens_.size() && most < std::ssize(rivals_); ++first) {
          // A number by itself could match anywhere in another spelling.
          if (tokens_[first].follows_directly) continue;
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
      const bool is_direct = chosen[i - 1] && tokens_[i].follows_directly;
      (pattern += is_direct ? kBetweenTokens : ".*") += tokens_[i].pattern;
    }
    return replace_all(pattern, R"(\b\W)", R"(\W)");
  }

  const gpu::KernelName& kernel_;
  std::vector<const gpu::KernelName*> rivals_;
  std::vector<Token> tokens_ = tokens_of(kernel_);
  std::vector<bool> chosen_ = std::vector<bool>(tokens_.size());
};

std::string filter_for(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  std::vector<const gpu::KernelName*> rivals;
  bool has_namesake = false;
  for (const gpu::KernelName* other : others) {
    if (other->signature == kernel.signature || !contains(other->signature, kernel.function)) continue;
    rivals.push_back(other);
    has_namesake |= other->function == kernel.function;
  }
  if (!has_namesake) return "-k " + for_shell(kernel.function);
  std::optional<std::string> pattern;
  if (kernel.mangled.empty() || kernel.mangled.size() > kLongestSymbol)
    pattern = PatternSearch(kernel, rivals).run();
  if (!pattern && !kernel.mangled.empty())
    return "--kernel-name-base mangled -k " + for_shell(kernel.mangled);
  // What is left differs in a namespace, or in a type that demanglers may spell differently.
  if (!pattern) {
    pattern = '^' + replace_all(RE2::QuoteMeta(kernel.signature), R"(\ )", " *") + '$';
  }
  return "--kernel-name-base demangled -k " + for_shell("regex:" + *pattern);
}

}  // namespace

std::string ncu_command(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others) {
  std::string file = kernel.function.substr(0, kLongestFileName);
  RE2::GlobalReplace(&file, R"(\W)", "_");
  // ncu puts the first free number for %i, so the commands for namesakes do not collide.
  return fmt::format("ncu --set full {} -c 3 -o {}-%i PROGRAM", filter_for(kernel, others), for_shell(file));
}

}  // namespace profdb::analysis
