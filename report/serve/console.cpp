#include "report/serve/console.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <new>
#include <utility>

#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "report/page/documents/parts.h"
#include "report/sql/query.h"
#include "report/table.h"
#include "sql/named_queries.h"

namespace profdb::report::serve {
namespace {

constexpr int kMostQueries = 8;  ///< At one time.
constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kMostBytes = 16'000'000;
constexpr std::size_t kMostCsvBytes = 64'000'000;
constexpr int kRefused = 2;  ///< The worker's exit status, as for any command's bad input.

/// On top of what the process has already, which under a sanitizer is terabytes.
void limit_memory(std::int64_t megabytes) {
  std::ifstream statistics("/proc/self/statm");
  rlim_t data_pages = 0;
  for (int field = 0; field < 6; ++field) statistics >> data_pages;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, data_pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) +
                                                static_cast<rlim_t>(megabytes) * 1'000'000);
  setrlimit(RLIMIT_DATA, &limit);
}

/// An empty field means a named query's default, and in other SQL NULL.
db::QueryParameters parameters_of(const page::Request& request, const std::string& sql) {
  db::QueryParameters values;
  for (const auto& [name, text] : request.parameters) {
    if (!name.starts_with(':')) continue;
    if (!text.empty()) values[name.substr(1)] = sql::parse_parameter(text);
    if (text.empty() && sql::find_named_query(trim(sql)) == nullptr) values[name.substr(1)] = Cell();
  }
  return values;
}

Json rows_json(db::UserQuery& query) {
  Json rows = Json::array();
  std::size_t bytes = 0;
  bool is_cut = false;
  while (!is_cut && query.next()) {
    Json row = array_of(query.row(), page::cell_json);
    bytes += json_text(row).size();
    is_cut = rows.size() == kMostRows || bytes > kMostBytes;
    if (!is_cut) rows.push_back(std::move(row));
  }
  return {
      {"columns", query.columns()}, {"rows", std::move(rows)}, {"isCut", is_cut}, {"hints", query.hints()}};
}

/// A file that lacked rows without saying so would be worse than none.
Json csv_json(db::UserQuery& query) {
  TextOutput out;
  Table table(out, Format::Csv, query.columns(), Numbers::Exact);
  while (query.next()) {
    table.add(query.row());
    if (out.text.size() > kMostCsvBytes) {
      fail(ErrorKind::InvalidArgument,
           "the CSV file would be over {} MB; `profdb query --format csv` has no limit",
           kMostCsvBytes / 1'000'000);
    }
  }
  table.finish();
  return {{"text", std::move(out.text)}};
}

std::string run_job(const std::filesystem::path& database, const Json& job) {
  const Database opened = Database::open(database);
  db::Connection& db = db::connection_of(opened);
  const db::Connection::Hold hold(db);
  db.execute_script("PRAGMA temp_store = MEMORY");  // or a large sort would fill the disk
  limit_memory(job["megabytes"].get<std::int64_t>());
  const page::Request request{job["parameters"].get<std::map<std::string, std::string>>()};
  const std::string sql = request.required("sql");
  Query query(opened, sql, parameters_of(request, sql),
              {.config = job["config"].get<std::string>(), .aliases = job["aliases"]},
              db::UserQuery::Unused::Ignore);
  return json_text(job["document"] == "csv" ? csv_json(*query) : rows_json(*query));
}

}  // namespace

Console::Console(std::vector<std::string> worker, QueryLimits limits, AliasOptions aliases)
    : worker_(std::move(worker)), limits_(limits), aliases_(std::move(aliases)) {}

std::string Console::answer(std::string_view document, const page::Request& request,
                            const std::function<bool()>& is_abandoned) {
  struct Turn {
    std::atomic<int>& running;
    int number = ++running;
    ~Turn() { --running; }
  };
  const Turn turn{running_};
  if (turn.number > kMostQueries)
    fail(ErrorKind::Storage, "{} queries are running already; try again in a moment", kMostQueries);

  const std::string job = json_text(Json{{"document", document},
                                         {"parameters", request.parameters},
                                         {"config", aliases_.config.string()},
                                         {"aliases", aliases_.aliases},
                                         {"seconds", limits_.seconds},
                                         {"megabytes", limits_.megabytes}});
  const auto time_limit =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(limits_.seconds));
  ProcessResult result =
      run_process(worker_, {.input = job, .time_limit = time_limit, .is_abandoned = is_abandoned});
  if (result.succeeded()) return std::move(result.output);
  if (result.outcome == ProcessResult::Outcome::TimedOut) {
    fail(ErrorKind::InvalidArgument,
         "the query was stopped after {:g} s, the console's limit; `profdb query` has none", limits_.seconds);
  }
  if (result.outcome == ProcessResult::Outcome::Exited && result.code == kRefused && !result.output.empty())
    throw Error(ErrorKind::InvalidArgument, result.output);
  fail(ErrorKind::Storage, "the query's process {}", result.describe());
}

bool answer_query(const std::filesystem::path& database, std::string_view job, Output& out) {
  const Json parsed = Json::parse(job);
  alarm(parsed["seconds"].get<unsigned>() + 2);  // in case the server ends first
  try {
    out.print(run_job(database, parsed));
    return true;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    const bool is_memory = message.ends_with("out of memory") || message.ends_with(std::bad_alloc().what());
    out.print(
        !is_memory
            ? std::string(message)
            : fmt::format("the query needs more than {} MB, the console's limit; `profdb query` has none",
                          parsed["megabytes"].get<std::int64_t>()));
    return false;
  }
}

}  // namespace profdb::report::serve
