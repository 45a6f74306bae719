#pragma once

// Who may read through the server. Other users of the machine can reach its port, and so can any web page
// that its user visits: the first lack the token, and the second come with a foreign Host or Origin.

#include <string>
#include <string_view>
#include <vector>

namespace profdb::report::serve {

class Access {
 public:
  /// A request may name one of `hosts`, or the loopback interface. Throws for a token that is short, or that
  /// an address cannot hold as it is.
  Access(std::string token, std::vector<std::string> hosts);

  /// "/TOKEN/", with which every path begins.
  std::string root() const { return "/" + token_ + "/"; }

  /// Why a request is refused; empty if it is not. `origin` is empty if the request has none.
  std::string_view objection(std::string_view path, std::string_view host, std::string_view origin) const;

 private:
  bool is_own(std::string_view host) const;

  std::string token_;
  std::vector<std::string> hosts_;
};

}  // namespace profdb::report::serve
