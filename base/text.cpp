#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>

#include "base/fail.h"

namespace profdb {
namespace {

/// Counts two swapped neighbours as one slip, like an added, a missing or a wrong letter.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// The position of the first wildcard, and its length.
std::pair<std::size_t, std::size_t> find_wildcard(std::string_view pattern) {
  const std::size_t star = pattern.find('*');
  const std::size_t dots = pattern.substr(0, star).find(kEllipsis);
  return dots < star ? std::pair(dots, kEllipsis.size()) : std::pair(star, std::size_t{1});
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool fits_wildcards(std::string_view text, std::string_view pattern) {
  for (bool is_first = true;; is_first = false) {
    const auto [at, length] = find_wildcard(pattern);
    if (at == std::string_view::npos) return is_first ? text == pattern : text.ends_with(pattern);
    const std::string_view piece = pattern.substr(0, at);
    const std::size_t found = (is_first ? text.substr(0, at) : text).find(piece);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + at);
    pattern.remove_prefix(at + length);
  }
}

std::string quoted_for_shell(std::string_view text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

std::string for_shell(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:/+-";
  const bool is_plain = !text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos;
  return is_plain ? std::string(text) : quoted_for_shell(text);
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

std::string count_of(std::size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return plural.empty() ? fmt::format("{} {}s", count, singular) : fmt::format("{} {}", count, plural);
}

std::vector<std::string> closest(std::string_view word, std::span<const std::string> candidates,
                                 std::size_t most) {
  const std::string wanted = to_lower(word);
  const std::size_t tolerance = std::clamp<std::size_t>(wanted.size() / 4, 1, 5);
  std::vector<std::pair<std::size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    const std::string lower = to_lower(candidate);
    const bool is_part = wanted.size() >= 3 && contains(lower, wanted);
    const std::size_t gap = std::max(lower.size(), wanted.size()) - std::min(lower.size(), wanted.size());
    if (!is_part && gap > tolerance) continue;
    const std::size_t distance = is_part ? gap : edit_distance(wanted, lower);
    if (is_part || distance <= tolerance) ranked.emplace_back(distance, candidate);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> best;
  for (std::size_t i = 0; i < std::min(most, ranked.size()); ++i) best.push_back(ranked[i].second);
  return best;
}

std::string did_you_mean(std::string_view word, std::span<const std::string> candidates,
                         std::string_view otherwise, std::string_view quote) {
  const std::vector<std::string> similar = closest(word, candidates);
  if (similar.empty()) return std::string(otherwise);
  return fmt::format("did you mean {0}{1}{0}?", quote, join(similar, fmt::format("{0} or {0}", quote)));
}

std::string read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (is_directory(path, ignored)) fail(ErrorKind::BadInput, "{}: is a folder, not a file", path.string());
  const std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) fail(ErrorKind::NotFound, "{}: {}", path.string(), std::strerror(errno));
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

}  // namespace profdb
