// `serve`.

#include <fmt/format.h>

#include <cmath>

#include "base/digest.h"
#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/commands.h"
#include "report/serve/server.h"

namespace profdb::cli {
namespace {

namespace serve = report::serve;

void check_numbers(std::optional<std::int64_t> port, const serve::QueryLimits& limits) {
  if (port && (*port < 0 || *port > 65535)) fail(ErrorKind::InvalidArgument, "--port is from 0 to 65535");
  if (std::isnan(limits.seconds) || limits.seconds <= 0 || limits.seconds > 86400)
    fail(ErrorKind::InvalidArgument, "--query-seconds is above 0, and at most a day");
  if (limits.megabytes < 16 || limits.megabytes > 1'000'000)
    fail(ErrorKind::InvalidArgument, "--query-megabytes is from 16 to 1000000");
}

Action serve_command(Usage& usage) {
  usage.describe("serve",
                 "Explore the database in a browser: runs, comparisons, histories, launches and SQL.",
                 {"profdb serve", "profdb serve --port 0 --db history.sqlite"});
  auto& port = usage.keep<std::optional<std::int64_t>>();
  auto& is_worker = usage.keep<bool>();
  auto& server = usage.keep<serve::ServerOptions>();
  auto& options = usage.keep<serve::ExplorerOptions>();
  usage.add("--port", &port,
            fmt::format("By default {} if that is free; 0 picks a free one.", serve::kUsualPort), "N");
  usage.add("--host", &server.host, "The address to listen on; by default 127.0.0.1, for this machine only.",
            "ADDRESS");
  usage.add("--allow-host", &server.allowed_hosts,
            "Another name or address under which browsers reach it; may be repeated.", "NAME");
  usage.add("--title", &options.title, "The page's heading; by default the database's file name.", "TEXT");
  usage.add("--query-seconds", &options.query_limits.seconds,
            "The time that a query of the SQL console may take; by default 10.", "S");
  usage.add("--query-megabytes", &options.query_limits.megabytes,
            "The memory that it may take; by default 512.", "N");
  usage.add("--query-worker", &is_worker, "For the server's own use: answer one query of the console.");
  add_comparing(usage, options.comparing);
  usage.formats.clear();
  return [&](Caller& caller) -> Outcome {
    if (is_worker) return {serve::answer_query(caller.path, read_file("-"), terminal()) ? kDone : kBadInput};
    check_numbers(port, options.query_limits);
    if (server.host.empty()) fail(ErrorKind::InvalidArgument, "--host is empty; 0.0.0.0 is every interface");
    options.database = std::filesystem::absolute(caller.path);
    options.query_worker = {executable_path().string(), "serve", "--query-worker", "--db",
                            options.database.string()};
    if (options.title.empty()) options.title = options.database.filename().string();
    serve::Explorer explorer(options);
    // Not an option, since other users can read a command line.
    const char* token = std::getenv("PROFDB_TOKEN");
    server.token = token != nullptr ? token : random_digest().hex();
    if (port) server.port = static_cast<int>(*port);
    serve::serve(explorer, server, [](const std::string& address, int chosen_port) {
      print(address + '\n');
      notice(
          fmt::format("Open that address; whoever has it can read the database. Ctrl-C stops the server.\n"
                      "From another machine, first run: ssh -N -L {0}:127.0.0.1:{0} THIS_HOST",
                      chosen_port));
    });
    return {};
  };
}

}  // namespace

std::vector<Verb> serve_commands() { return {serve_command}; }

}  // namespace profdb::cli
