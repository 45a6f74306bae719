#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "base/digest.h"
#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/compare_options.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "report/serve/server.h"

namespace profdb::cli {
namespace {

namespace serve = report::serve;

class ServeCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{
        .name = "serve",
        .summary = "Explore the database in a browser: runs, comparisons, histories, launches and SQL.",
        .arguments = {{"--port", &port_,
                       fmt::format("By default {} if that is free; 0 picks a free one.", serve::kUsualPort),
                       "N"},
                      {"--host", &server_.host,
                       "The address to listen on; by default 127.0.0.1, for this machine only.", "ADDRESS"},
                      {"--allow-host", &server_.allowed_hosts,
                       "Another name or address under which browsers reach it; may be repeated.", "NAME"},
                      {"--title", &explorer_.title,
                       "The page's heading; by default the database's file name.", "TEXT"},
                      {"--query-seconds", &explorer_.query_limits.seconds,
                       "The time that a query of the SQL console may take; by default 10.", "S"},
                      {"--query-megabytes", &explorer_.query_limits.megabytes,
                       "The memory that it may take; by default 512.", "N"},
                      {"--query-worker", &is_worker_,
                       "For the server's own use: answer one query of the console."},
                      database_.argument()},
        .examples = {"profdb serve", "profdb serve --port 0 --db history.sqlite"}};
    comparing_.add_to(usage);
    return usage;
  }

  int run() override {
    if (is_worker_)
      return serve::answer_query(database_.path(), read_file("-"), terminal()) ? kDone : kBadInput;
    check_numbers();
    explorer_.database = std::filesystem::absolute(database_.path());
    explorer_.comparing = comparing_.get();
    explorer_.query_worker = {executable_path().string(), "serve", "--query-worker", "--db",
                              explorer_.database.string()};
    if (explorer_.title.empty()) explorer_.title = explorer_.database.filename().string();
    serve::Explorer explorer(explorer_);

    // Not an option, since other users can read a command line.
    const char* token = std::getenv("PROFDB_TOKEN");
    server_.token = token != nullptr ? token : random_digest().hex();
    if (port_) server_.port = static_cast<int>(*port_);
    serve::serve(explorer, server_, [](const std::string& address, int port) {
      print(address + '\n');
      notice(
          fmt::format("Open that address; whoever has it can read the database. Ctrl-C stops the server.\n"
                      "From another machine, first run: ssh -N -L {0}:127.0.0.1:{0} THIS_HOST",
                      port));
    });
    return kDone;
  }

 private:
  void check_numbers() const {
    const serve::QueryLimits& limits = explorer_.query_limits;
    if (port_ && (*port_ < 0 || *port_ > 65535))
      fail(ErrorKind::InvalidArgument, "--port is from 0 to 65535");
    if (std::isnan(limits.seconds) || limits.seconds <= 0 || limits.seconds > 86400)
      fail(ErrorKind::InvalidArgument, "--query-seconds is above 0, and at most a day");
    if (limits.megabytes < 16 || limits.megabytes > 1'000'000)
      fail(ErrorKind::InvalidArgument, "--query-megabytes is from 16 to 1000000");
    if (server_.host.empty()) fail(ErrorKind::InvalidArgument, "--host is empty; 0.0.0.0 is every interface");
  }

  std::optional<std::int64_t> port_;
  bool is_worker_ = false;
  serve::ServerOptions server_;
  serve::ExplorerOptions explorer_;
  DatabaseOption database_;
  CompareArguments comparing_;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace profdb::cli
