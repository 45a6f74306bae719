// The one file that includes Boost.Beast. Below the token there are two routes: the page, and POST
// api/DOCUMENT.

#include "report/serve/server.h"

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <poll.h>

#include <array>
#include <thread>

#include "base/fail.h"
#include "base/option_name.h"
#include "report/page/page.h"
#include "report/serve/access.h"
#include "report/serve/strangers.h"

namespace profdb::report::serve {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

constexpr std::size_t kLargestRequest = 1 << 20;

Response response(unsigned status, std::string_view body, const char* type = "text/plain; charset=utf-8") {
  Response made;
  made.result(status);
  made.set("Content-Type", type);
  made.set("Cache-Control", "no-store");
  made.set("Referrer-Policy", "same-origin");
  made.set("X-Content-Type-Options", "nosniff");
  made.set("X-Frame-Options", "DENY");
  made.body() = body;
  made.prepare_payload();
  return made;
}

std::string path_of(const Request& request) {
  return std::string(request.target().substr(0, request.target().find('?')));
}

/// A browser closes the connection of a request that its page has given up.
bool has_hung_up(tcp::socket& socket) {
  pollfd state{socket.native_handle(), POLLRDHUP, 0};
  return ::poll(&state, 1, 0) > 0;
}

class Site {
 public:
  Site(Explorer& explorer, const Access& access) : explorer_(explorer), access_(access) {}

  /// Answers the requests of one connection, until that ends.
  void converse(tcp::socket& socket, Strangers::Place place) const {
    boost::beast::flat_buffer buffer;
    error_code error;
    for (bool goes_on = true; goes_on && !error;) {
      http::request_parser<http::string_body> parser;
      parser.body_limit(kLargestRequest);
      http::read(socket, buffer, parser, error);
      if (error == http::error::end_of_stream) return;
      const Request& request = parser.get();
      const std::string_view objection =
          access_.objection(path_of(request), std::string(request["Host"]), std::string(request["Origin"]));
      Response answer;
      if (error || !objection.empty()) {
        answer = error ? response(error == http::error::body_limit ? 413 : 400, error.message())
                       : response(403, objection);
        goes_on = false;
      } else {
        place.leave();
        answer = route(request, socket);
        goes_on = request.keep_alive();
      }
      answer.keep_alive(goes_on);
      if (request.method() == http::verb::head) answer.body().clear();
      http::write(socket, answer, error);
      if (!error) place.enter();
    }
    // Closing with bytes unread would reset the connection, and the answer could be lost.
    socket.shutdown(tcp::socket::shutdown_send, error);  // NOLINT(bugprone-unused-return-value)
    for (std::array<char, 4096> unread{}; !error;) socket.read_some(boost::asio::buffer(unread), error);
  }

 private:
  Response route(const Request& request, tcp::socket& socket) const try {
    const std::string path = path_of(request), api = access_.root() + "api/";
    if (request.count("Range") > 0) return response(416, "");
    if (path + "/" == access_.root()) {
      Response redirect = response(302, "");
      redirect.set("Location", access_.root());
      return redirect;
    }
    const bool is_post = request.method() == http::verb::post;
    if (!is_post && path == access_.root())
      return response(200, explorer_.page(), "text/html; charset=utf-8");
    if (!is_post || !path.starts_with(api)) return response(404, "");
    const auto is_abandoned = [&] { return has_hung_up(socket); };
    return response(200, explorer_.document(path.substr(api.size()), request.body(), is_abandoned),
                    "application/json");
  } catch (const Error& error) {
    const ErrorKind kind = error.kind();
    return response(kind == ErrorKind::Storage ? 503 : kind == ErrorKind::NotFound ? 404 : 400, error.what());
  } catch (const std::exception& error) {
    return response(500, error.what());
  }

  Explorer& explorer_;
  const Access& access_;
};

tcp::acceptor listen_on(boost::asio::io_context& context, const ServerOptions& options) {
  const int wanted = options.port.value_or(kUsualPort);
  for (const int port : {wanted, options.port.value_or(0)}) {
    error_code unknown;
    for (const auto& address : tcp::resolver(context).resolve(options.host, std::to_string(port),
                                                              tcp::resolver::passive, unknown)) {
      try {
        return {context, address.endpoint()};
      } catch (const boost::system::system_error&) {  // NOLINT(bugprone-empty-catch): on to the next
      }
    }
  }
  fail(ErrorKind::InvalidArgument,
       "cannot listen on {}, port {}: the port is taken or reserved, or the address is not this machine's; "
       "{} picks a free port",
       options.host, wanted, option_name("port", "0"));
}

}  // namespace

void serve(Explorer& explorer, const ServerOptions& options,
           const std::function<void(const std::string& address, int port)>& announce) {
  const std::string host =
      options.host == "0.0.0.0" || options.host == "::" ? boost::asio::ip::host_name() : options.host;
  std::vector<std::string> hosts = options.allowed_hosts;
  hosts.push_back(host);
  const Access access(options.token, std::move(hosts));

  boost::asio::io_context context;
  tcp::acceptor acceptor = listen_on(context, options);
  fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  const int port = acceptor.local_endpoint().port();
  const bool is_ipv6 = host.find(':') != std::string::npos;
  announce(fmt::format("http://{}:{}{}", is_ipv6 ? "[" + host + "]" : host, port, access.root()), port);

  set_option_spelling(page::as_control);
  const Site site(explorer, access);
  Strangers strangers;
  while (true) {
    try {
      const auto socket = std::make_shared<tcp::socket>(acceptor.accept());
      fcntl(socket->native_handle(), F_SETFD, FD_CLOEXEC);
      socket->set_option(tcp::no_delay(true));
      std::thread([&, socket] {
        site.converse(*socket, Strangers::Place(strangers, socket->native_handle()));
      }).detach();
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // out of descriptors or threads, for now
    }
  }
}

}  // namespace profdb::report::serve
