#include "sql/aggregates.h"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

namespace profdb::sql {
namespace {

struct Group {
  std::vector<double> values;
  double percent = 50;
};

using Statistic = std::optional<double> (*)(Group&);

/// Interpolates between the two nearest ranks, like NumPy and SQLite's own extension.
std::optional<double> percentile(Group& group) {
  std::vector<double>& values = group.values;
  const double rank = group.percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(values.begin(), below, values.end());
  const double beyond = rank - std::floor(rank);
  return beyond == 0 ? *below : std::lerp(*below, *std::min_element(below + 1, values.end()), beyond);
}

/// Of a sample, so with n - 1.
std::optional<double> stddev(Group& group) {
  const auto count = static_cast<double>(group.values.size());
  if (count < 2) return std::nullopt;
  const double mean = std::accumulate(group.values.begin(), group.values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : group.values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1));
}

/// A negative value makes it NaN, which SQLite turns into NULL.
std::optional<double> geomean(Group& group) {
  long double logs = 0;
  for (const double value : group.values) logs += std::log(value);
  return static_cast<double>(std::exp(logs / group.values.size()));
}

/// SQLite keeps a zeroed pointer for each group.
Group*& group_of(sqlite3_context* context) {
  return *static_cast<Group**>(sqlite3_aggregate_context(context, sizeof(Group*)));
}

bool is_number(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

void add(sqlite3_context* context, int count, sqlite3_value** args) {
  Group*& group = group_of(context);
  if (group == nullptr) group = new Group;
  if (count == 2) {
    group->percent = sqlite3_value_double(args[1]);
    if (!is_number(args[1]) || group->percent < 0 || group->percent > 100) {
      group->values.clear();
      return sqlite3_result_error(context, "the second argument of percentile() must be from 0 to 100", -1);
    }
  }
  if (sqlite3_value_type(args[0]) == SQLITE_NULL) return;
  if (!is_number(args[0])) return sqlite3_result_error(context, "a statistic was asked of text", -1);
  group->values.push_back(sqlite3_value_double(args[0]));
}

void remove(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  if (!is_number(args[0])) return;
  std::vector<double>& values = group_of(context)->values;
  const auto found = std::find(values.begin(), values.end(), sqlite3_value_double(args[0]));
  if (found != values.end()) values.erase(found);
}

template <Statistic Compute>
void current(sqlite3_context* context) {
  Group* group = group_of(context);
  if (group == nullptr || group->values.empty()) return;
  if (const auto result = Compute(*group)) sqlite3_result_double(context, *result);
}

template <Statistic Compute>
void finish(sqlite3_context* context) {
  const std::unique_ptr<Group> last_use(group_of(context));
  current<Compute>(context);
}

template <Statistic Compute>
void define(sqlite3* connection, const char* name, int arguments) {
  sqlite3_create_window_function(connection, name, arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                 add, finish<Compute>, current<Compute>, remove, nullptr);
}

}  // namespace

void register_aggregates(sqlite3* connection) {
  define<percentile>(connection, "median", 1);
  define<percentile>(connection, "percentile", 2);
  define<stddev>(connection, "stddev", 1);
  define<geomean>(connection, "geomean", 1);
}

}  // namespace profdb::sql
