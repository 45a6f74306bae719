// `query`, and `index`, which makes queries quick.

#include "report/sql/query.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/text.h"
#include "cli/commands.h"
#include "db/query/query_advice.h"
#include "db/store/metric_index.h"
#include "report/table.h"
#include "sql/named_queries.h"

namespace profdb::cli {
namespace {

void list_named_queries(Format format) {
  report::Table table(terminal(), format, {"name", "parameters", "summary"}, report::Numbers::Exact);
  for (const sql::NamedQuery& query : sql::named_queries()) {
    std::vector<std::string> parameters;
    for (const auto& [name, default_value, help] : query.parameters) {
      parameters.push_back(default_value.empty() ? name : "[" + name + "]");
    }
    table.add({query.name, join(parameters, " "), query.summary});
  }
  table.finish();
}

std::string text_of_query(const std::string& sql, const std::string& file) {
  if (!file.empty() && !sql.empty()) fail(ErrorKind::InvalidArgument, "give either SQL or --file, not both");
  if (!file.empty()) return read_file(file);
  if (sql.empty() && isatty(STDIN_FILENO))
    fail(ErrorKind::InvalidArgument, "give SQL, or the name of a query; `profdb query --list` shows those");
  return sql.empty() || sql == "-" ? read_file("-") : sql;
}

db::QueryParameters values_of(const Pairs& parameters) {
  db::QueryParameters values;
  for (const auto& [name, value] : parameters) {
    const bool quoted = value.size() >= 2 && value.front() == '\'' && value.back() == '\'';
    values[name.substr(name.starts_with(':') ? 1 : 0)] =
        quoted ? Cell(value.substr(1, value.size() - 2)) : sql::parse_parameter(value);
  }
  return values;
}

Action query_command(Usage& usage) {
  usage.describe("query", "Run read-only SQL, or a named query.",
                 {"profdb query slowest-kernels -p limit=5",
                  "profdb query \"SELECT name, median(duration_ns) FROM actions GROUP BY name\" --format csv",
                  "profdb query \"SELECT name, verdict, change FROM compare('build-11', 'build-12')\""});
  struct Given {
    std::string sql, file;
    Pairs parameters;
    bool list = false;
    MatchOptions matching;
  };
  auto& given = usage.keep<Given>();
  usage.add("SQL", &given.sql,
            "One statement, or the name of a query. Without it, or with -, standard input.");
  usage.add("-f,--file", &given.file, "Read the SQL from a file.", "PATH");
  usage.add("-p,--param", &given.parameters,
            "The value of :NAME; may be repeated. Quote it ('7') to keep digits text.", "NAME=VALUE");
  usage.add("--list", &given.list, "List the named queries.");
  add_nvtx_filters(usage, given.matching.nvtx_include, given.matching.nvtx_exclude);
  add_aliases(usage, given.matching.config, given.matching.aliases);
  return [&](Caller& caller) -> Outcome {
    const Format format = format_named(caller.format);
    if (given.list) {
      list_named_queries(format);
      return {};
    }
    const std::string sql = text_of_query(given.sql, given.file);
    const Database database = caller.open();
    report::Query query(database, sql, values_of(given.parameters), given.matching);
    // A user's own SQL gets back exactly what it computed; the named queries are ours to make readable.
    report::Table table(terminal(), format, query->columns(),
                        sql::find_named_query(sql) ? report::Numbers::Readable : report::Numbers::Exact);
    while (query->next()) table.add(query->row());
    table.finish();
    for (const std::string& hint : query->hints()) notice("hint: " + hint);
    return {};
  };
}

void change_indexes(db::Connection& db, const Texts& metrics, bool drop) {
  db::Transaction transaction(db);
  for (const std::string& name : metrics) {
    if (drop) {
      if (!db::drop_metric_index(db, name)) fail(ErrorKind::NotFound, "the metric '{}' is not indexed", name);
    } else if (db.find<int>("SELECT 1 FROM metric_names WHERE name = ?", name)) {
      db::add_metric_index(db, name);
    } else {
      const std::vector<std::string> hints = db::metric_hints(db, std::vector{name});
      throw Error(ErrorKind::NotFound,
                  hints.empty() ? fmt::format("no action has the metric '{}'", name) : hints.front());
    }
  }
  transaction.commit();
}

Action index_command(Usage& usage) {
  usage.describe("index", "Make metrics quick to read over all runs, through the view indexed_metrics.",
                 {"profdb index dram__bytes_read.sum"});
  auto& metrics = usage.keep<Texts>();
  auto& drop = usage.keep<bool>();
  usage.add("METRIC", &metrics, "A metric's whole name. Without one, the indexed metrics are only listed.");
  usage.add("--drop", &drop, "Stop indexing these metrics. Their values stay in the view metrics.");
  return [&](Caller& caller) {
    if (drop && metrics.empty()) fail(ErrorKind::InvalidArgument, "--drop needs the name of a metric");
    db::Connection db(caller.path, metrics.empty() ? db::OpenMode::Read : db::OpenMode::Write);
    if (!metrics.empty()) change_indexes(db, metrics, drop);
    report::Table table(terminal(), format_named(caller.format), {"metric", "actions"},
                        report::Numbers::Exact);
    for (const std::string& name : db::indexed_metrics(db))
      table.add(
          {name,
           db.find<std::int64_t>("SELECT count(*) FROM indexed_metrics WHERE name = ?", name).value_or(0)});
    table.finish();
    return Outcome();
  };
}

}  // namespace

std::vector<Verb> query_commands() { return {query_command, index_command}; }

}  // namespace profdb::cli
