#include "report/serve/access.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace profdb::report::serve {
namespace {

constexpr std::size_t kShortestToken = 16;

/// In a time that does not tell how much of it was right.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return difference == 0;
}

/// "example.org:80" and "[::1]:80" without port or brackets. The port is not checked, as a tunnel changes it.
std::string name_in(std::string_view host) {
  return to_lower(host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                        : host.substr(0, host.find(':')));
}

}  // namespace

Access::Access(std::string token, std::vector<std::string> hosts)
    : token_(std::move(token)), hosts_(std::move(hosts)) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (token_.size() < kShortestToken || !std::ranges::all_of(token_, is_plain))
    fail(ErrorKind::InvalidArgument, "a token has at least {} letters, digits, '-' or '_', and nothing else",
         kShortestToken);
  hosts_.insert(hosts_.end(), {"localhost", "127.0.0.1", "::1"});
}

bool Access::is_own(std::string_view host) const {
  const std::string name = name_in(host);
  return std::ranges::any_of(hosts_, [&](const std::string& own) { return to_lower(own) == name; });
}

std::string_view Access::objection(std::string_view path, std::string_view host,
                                   std::string_view origin) const {
  if (!is_own(host))
    return "This server does not answer under that host name; `profdb serve --allow-host` adds one.";
  const std::string given = to_lower(origin);
  if (!given.empty() && given != "http://" + to_lower(host) && given != "https://" + to_lower(host))
    return "This server answers only its own page.";
  if (!path.starts_with('/') || !is_same_secret(split(path.substr(1), '/').front(), token_))
    return "The address lacks the right token. Use the whole address that `profdb serve` printed.";
  return {};
}

}  // namespace profdb::report::serve
