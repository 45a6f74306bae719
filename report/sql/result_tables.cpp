#include "report/sql/result_tables.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/fail.h"
#include "db/objects/object_store.h"
#include "gpu/bottleneck.h"
#include "report/results/results.h"
#include "sql/define.h"

namespace profdb::report {
namespace {

/// Empty text for one that is not given.
using TableArguments = std::vector<std::string>;

struct TableFunction {
  const char* name;
  std::vector<std::string> parameters;
  std::size_t required;
  RecordType (*row_type)();
  Json (*rows)(const ResultTables&, const TableArguments&);
};

template <class Row>
RecordType type_of_row() {
  RecordTypes types;
  Fields::type_of<Row>(types);
  return types.back();
}

const std::vector<TableFunction>& table_functions() {
  using Arguments = const TableArguments&;
  static const std::vector<TableFunction> functions = {
      {"compare",
       {"baseline", "candidate", "metric"},
       2,
       type_of_row<KernelComparison>,
       [](const ResultTables& in, Arguments given) {
         CompareOptions options{.matching = in.options};
         if (!given[2].empty()) options.metrics = {given[2]};
         const Comparison found = compare(in.database, given[0], given[1], options);
         // Without an error, a query for regressions would seem to have found none.
         if (!found.obstacles.empty())
           fail(ErrorKind::InvalidArgument, "cannot compare {} with {}: {}", given[0], given[1],
                found.obstacles.front().reason);
         return json_of(found.kernels);
       }},
      {"change_points",
       {"metric", "branch"},
       0,
       type_of_row<ChangeRow>,
       [](const ResultTables& in, Arguments given) {
         HistoryOptions options{.branch = given[1], .matching = in.options};
         if (!given[0].empty()) options.metric = given[0];
         return json_of(rows_of(history(in.database, options)));
       }},
      {"ranked_findings",
       {"run", "baseline"},
       0,
       type_of_row<FindingRow>,
       [](const ResultTables& in, Arguments given) {
         return json_of(rows_of(findings(in.database, {.run = given[0],
                                                       .baseline = given[1],
                                                       .nvtx_include = in.options.nvtx_include,
                                                       .nvtx_exclude = in.options.nvtx_exclude,
                                                       .aliases = {in.options.config, in.options.aliases}})));
       }},
      {"operators",
       {"run", "by"},
       0,
       type_of_row<OperatorTime>,
       [](const ResultTables& in, Arguments given) {
         return json_of(operators(in.database, {.run = given[0], .by = given[1]}).rows);
       }},
      {"roofline", {"run"}, 0, type_of_row<RooflineRow>, [](const ResultTables& in, Arguments given) {
         return json_of(rows_of(roofline(in.database, {.run = given[0]})));
       }}};
  return functions;
}

/// Its columns are the fields of a row, then a hidden one for each parameter.
struct ResultTable : sqlite3_vtab {
  const ResultTables* tables = nullptr;
  const TableFunction* function = nullptr;
  RecordType type;
  /// A join asks for the same rows again and again.
  std::optional<TableArguments> last_arguments;
  std::shared_ptr<const Json> last_rows;
};

struct ResultCursor : sqlite3_vtab_cursor {
  TableArguments arguments;
  std::shared_ptr<const Json> rows;
  std::size_t at = 0;
};

int connect_table(sqlite3* connection, void* tables, int /*count*/, const char* const* names,
                  sqlite3_vtab** made, char** /*error*/) {
  auto table = std::make_unique<ResultTable>();
  table->tables = static_cast<const ResultTables*>(tables);
  table->function = &*std::ranges::find(table_functions(), std::string_view(names[0]), &TableFunction::name);
  table->type = table->function->row_type();
  std::string columns;
  for (const RecordType::Field& field : table->type.fields) columns += fmt::format(", [{}]", field.name);
  for (const std::string& name : table->function->parameters) columns += fmt::format(", _{} HIDDEN", name);
  const int code =
      sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE x({})", columns.substr(1)).c_str());
  if (code == SQLITE_OK) *made = table.release();
  return code;
}

/// The plan's number has a bit for each argument that is given.
int plan_table(sqlite3_vtab* base, sqlite3_index_info* plan) {
  const auto fields = std::ssize(static_cast<ResultTable*>(base)->type.fields);
  std::map<int, int> constraint_of;
  for (int i = 0; i < plan->nConstraint; ++i) {
    const auto& constraint = plan->aConstraint[i];
    if (constraint.iColumn < fields || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (constraint.usable == 0) return SQLITE_CONSTRAINT;
    constraint_of[constraint.iColumn - static_cast<int>(fields)] = i;
  }
  for (int position = 0; const auto& [parameter, i] : constraint_of) {
    plan->aConstraintUsage[i] = {++position, 1};
    plan->idxNum |= 1 << parameter;
  }
  plan->estimatedCost = 1e6;
  return SQLITE_OK;
}

/// An integer is a run_id, even where another run has that number as its name.
std::string text_of_argument(const ResultTable& table, std::size_t index, sqlite3_value* value) {
  const std::string& parameter = table.function->parameters[index];
  if (sqlite3_value_type(value) != SQLITE_INTEGER || parameter == "metric" || parameter == "branch")
    return std::string(sql::text_of(value));
  const std::int64_t id = sqlite3_value_int64(value);
  const auto name = db::connection_of(table.tables->database)
                        .find<std::string>("SELECT name FROM runs WHERE run_id = ?", id);
  if (!name) fail(ErrorKind::NotFound, "no run has the id {0}; a name needs quotes: '{0}'", id);
  return table.function->name == std::string_view("compare") ? "run:" + *name : *name;
}

int read_table(sqlite3_vtab_cursor* base, int given, const char* /*plan*/, int /*count*/,
               sqlite3_value** values) {
  auto& cursor = static_cast<ResultCursor&>(*base);
  auto& table = static_cast<ResultTable&>(*base->pVtab);
  const TableFunction& function = *table.function;
  try {
    cursor = {*base, TableArguments(function.parameters.size()), std::make_shared<Json>(Json::array())};
    for (std::size_t i = 0; i < cursor.arguments.size(); ++i) {
      const bool is_given = (given >> i & 1) != 0;
      if (!is_given && i < function.required)
        fail(ErrorKind::InvalidArgument, "{}() needs a {}", function.name, function.parameters[i]);
      // As everywhere in SQL, NULL matches nothing.
      if (is_given && sqlite3_value_type(*values) == SQLITE_NULL) return SQLITE_OK;
      if (is_given) cursor.arguments[i] = text_of_argument(table, i, *values++);
    }
    if (table.last_arguments != cursor.arguments)
      table.last_rows = std::make_shared<Json>(function.rows(*table.tables, cursor.arguments));
    table.last_arguments = cursor.arguments;
    cursor.rows = table.last_rows;
    return SQLITE_OK;
  } catch (const std::exception& error) {
    sqlite3_free(std::exchange(table.zErrMsg, sqlite3_mprintf("%s", error.what())));
    return SQLITE_ERROR;
  }
}

int give_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  const auto& cursor = static_cast<const ResultCursor&>(*base);
  const auto& fields = static_cast<const ResultTable*>(base->pVtab)->type.fields;
  sql::answer(context, [&] {
    return column < std::ssize(fields)
               ? cell_of_json((*cursor.rows)[cursor.at].value(fields[column].name, Json()))
               : Cell(cursor.arguments[column - fields.size()]);
  });
  return SQLITE_OK;
}

template <class Own, class Base>
int destroy(Base* base) {
  delete static_cast<Own*>(base);
  return SQLITE_OK;
}

constexpr sqlite3_module kResultModule = {
    .xConnect = connect_table,
    .xBestIndex = plan_table,
    .xDisconnect = destroy<ResultTable>,
    .xOpen =
        [](sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** cursor) {
          *cursor = new ResultCursor();
          return SQLITE_OK;
        },
    .xClose = destroy<ResultCursor>,
    .xFilter = read_table,
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          ++static_cast<ResultCursor*>(cursor)->at;
          return SQLITE_OK;
        },
    .xEof = [](sqlite3_vtab_cursor* base) -> int {
      const auto& cursor = static_cast<const ResultCursor&>(*base);
      return cursor.at >= cursor.rows->size();
    },
    .xColumn = give_column,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          *id = static_cast<sqlite3_int64>(static_cast<ResultCursor*>(cursor)->at) + 1;
          return SQLITE_OK;
        }};

/// Null takes them away.
void offer(sqlite3* connection, ResultTables* tables) {
  for (const TableFunction& function : table_functions())
    sqlite3_create_module(connection, function.name, tables != nullptr ? &kResultModule : nullptr, tables);
  const sql::Function bottleneck = [=](const sql::Arguments& args) {
    const auto action = tables->database.action(ActionId{args.integer(0)});
    const auto found =
        action->is_debug_build() ? std::nullopt : gpu::find_bottleneck(gpu::Utilization(*action));
    return found ? Cell(std::string(found->title)) : Cell();
  };
  sql::define(connection, "_bottleneck", 1, sql::Uses::Tables, tables != nullptr ? bottleneck : nullptr);
}

}  // namespace

ResultTables::ResultTables(const Database& of, MatchOptions with)
    : database(of), options(std::move(with)), hold_(db::connection_of(of)) {
  offer(db::connection_of(database).handle(), this);
}

ResultTables::~ResultTables() { offer(db::connection_of(database).handle(), nullptr); }

bool ResultTables::has(std::string_view name) {
  return std::ranges::count(table_functions(), name, &TableFunction::name) > 0;
}

}  // namespace profdb::report
