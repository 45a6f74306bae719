#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace profdb {

/// Without ASCII white space at either end.
std::string_view trim(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// With ASCII letters in lower case.
std::string to_lower(std::string_view text);

/// The pieces between separators, empty ones too. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator);

/// With `to` in place of each `from`, which must not be empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

inline constexpr std::string_view kEllipsis = "…";

/// Whether `text` is `pattern`, with any text for each `*` and `…`.
bool fits_wildcards(std::string_view text, std::string_view pattern);

/// In single quotes, within which a shell takes nothing for its own.
std::string quoted_for_shell(std::string_view text);
/// One word of a shell's command line, in quotes if it needs them.
std::string for_shell(std::string_view text);

std::string to_hex(std::string_view bytes);

/// "1 launch", "2 launches": `plural` defaults to the singular and an "s".
std::string count_of(std::size_t count, std::string_view singular, std::string_view plural = {});

/// Up to `most` candidates that `word` may be a misspelling or a part of, best first.
std::vector<std::string> closest(std::string_view word, std::span<const std::string> candidates,
                                 std::size_t most = 3);

/// "did you mean 'a' or 'b'?", or `otherwise` where no candidate is close.
std::string did_you_mean(std::string_view word, std::span<const std::string> candidates,
                         std::string_view otherwise, std::string_view quote = "");

/// The whole content of a file; the path "-" is standard input.
std::string read_file(const std::filesystem::path& path);

}  // namespace profdb
