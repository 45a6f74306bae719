#include "gpu/secrets.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <vector>

#include "base/text.h"

namespace profdb::gpu {
namespace {

/// Some words mark a secret anywhere in a name. Others do so only at its end, which spares --max-tokens and
/// --key-length, and the shortest only as a whole word, which spares --bypass and --compat.
constexpr std::string_view kSecretName =
    R"((?i:[\w.-]*(?:secret|passw(?:or)?d|passphrase|credential|(?:api|access)[-_]?key)[\w.-]*)"
    R"(|[\w.-]*(?:token|key|auth|authorization|cookie|signature)[-_]?\d*)"
    R"(|(?:[\w.-]*[-_.])?(?:pass|pwd|pat|sig)))";

/// `{0}` in the pattern is such a name. A command line need not be UTF-8.
struct SecretPattern {
  explicit SecretPattern(std::string_view pattern, const char* with = R"(\1***)")
      : regex(fmt::format(fmt::runtime(pattern), kSecretName), RE2::Latin1), replacement(with) {}
  RE2 regex;
  const char* replacement;
};

}  // namespace

std::string mask_secrets(std::string_view command_line) {
  static const SecretPattern kPatterns[] = {
      // Authorization: Bearer VALUE, and {"api_key": "VALUE"}
      SecretPattern(R"(((?i:\bbearer|authorization: ?(?:basic|token)) +)[^\s"']+)"),
      SecretPattern(R"(((?:^|[^\w.:-]){0}(?:\\?["']: *|: +)(?:\\?["'])?)[^\s"'\\]+)"),
      // "--password=VALUE WITH SPACES", as Windows quotes a word
      SecretPattern(R"re(((?:^|\s)"-{0}=)[^"]+)re"),
      // NAME=VALUE and --name=VALUE, also inside a word: ?token=VALUE
      SecretPattern(R"(((?:^|[^\w.-]){0}=)(?:"[^"]*"|'[^']*'|["']?[^\s"'])+)"),
      // --name VALUE, unless another option follows
      SecretPattern(R"(((?:^|[\s"'])-{0}\s+)(?:"[^"]*"|'[^']*'|[^\s-]\S*))"),
      // scheme://user:VALUE@host, but not host:8080/a@b; and https://VALUE@host
      SecretPattern(R"((://[^\s/:@]*:)(?:[^\s/]*|\d*[^\s/\d]\S*)@)", R"(\1***@)"),
      SecretPattern(R"((https?://)[^\s/:@]+@)", R"(\1***@)"),
      // The tokens of Hugging Face, GitHub, GitLab and OpenAI, wherever they stand
      SecretPattern(R"(\b(?:(?:hf|gh[opsu])_[[:alnum:]]{{30,}}|(?:github_pat_|glpat-|sk-)[\w-]{{20,}}))",
                    "***"),
  };
  std::string masked(command_line);
  for (const SecretPattern& pattern : kPatterns)
    RE2::GlobalReplace(&masked, pattern.regex, pattern.replacement);
  return masked;
}

std::string mask_secrets_in_words(std::span<const std::string> words) {
  static const SecretPattern kOption("-{0}");
  static const SecretPattern kShellOption("-[a-z]*c");
  static const SecretPattern kAssignment("(?s)^({0}=).+");
  std::vector<std::string> masked(words.begin(), words.end());
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& before = i > 0 ? words[i - 1] : "";
    if (RE2::FullMatch(before, kOption.regex) && !words[i].starts_with('-')) masked[i] = "***";
    // After `sh -c`, a word is a command line of its own.
    if (!RE2::FullMatch(before, kShellOption.regex))
      RE2::Replace(&masked[i], kAssignment.regex, kAssignment.replacement);
  }
  return mask_secrets(join(masked, " "));
}

}  // namespace profdb::gpu
