#include "sql/functions.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "base/fail.h"
#include "base/json.h"
#include "gpu/hot_lines.h"
#include "gpu/stalls.h"
#include "sql/define.h"

namespace profdb::sql {
namespace {

struct Numbers {
  void add(const Arguments& args) {
    if (args.count == 2) {
      if (!args.is_number(1) || args.real(1) < 0 || args.real(1) > 100)
        fail(ErrorKind::InvalidArgument, "the second argument of percentile() must be from 0 to 100");
      percent = args.real(1);
    }
    if (args.is_null(0)) return;
    if (!args.is_number(0)) fail(ErrorKind::InvalidArgument, "a statistic was asked of text");
    values.push_back(args.real(0));
  }

  void remove(const Arguments& args) {
    const auto found = args.is_number(0) ? std::ranges::find(values, args.real(0)) : values.end();
    if (found != values.end()) values.erase(found);
  }

  std::vector<double> values;
  double percent = 50;
};

/// Interpolates between the two nearest ranks, like NumPy and SQLite's own extension.
struct Percentile : Numbers {
  Cell result() {
    if (values.empty()) return {};
    const double rank = percent / 100 * static_cast<double>(values.size() - 1);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    const double beyond = rank - std::floor(rank);
    return beyond == 0 ? *below : std::lerp(*below, *std::min_element(below + 1, values.end()), beyond);
  }
};

/// Of a sample, so with n - 1.
struct StandardDeviation : Numbers {
  Cell result() const {
    const auto count = static_cast<double>(values.size());
    if (count < 2) return {};
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return std::sqrt(squares / (count - 1));
  }
};

/// A negative value makes it NaN, which SQLite turns into NULL.
struct GeometricMean : Numbers {
  Cell result() const {
    long double logs = 0;
    for (const double value : values) logs += std::log(value);
    return values.empty() ? Cell() : static_cast<double>(std::exp(logs / values.size()));
  }
};

struct StallRanking {
  void add(const Arguments& args) {
    if (!args.is_null(1)) metrics.push_back({std::string(args.bytes(0)), args.real(1)});
  }

  Cell result() const {
    auto stalls = nlohmann::json::array();
    for (const gpu::Stall& stall : gpu::rank_stalls(metrics).ranked)
      stalls.push_back({{"reason", stall.reason}, {"share", stall.share}});
    return json_text(stalls);
  }

  std::vector<gpu::Measure> metrics;
};

struct LineRanking {
  void add(const Arguments& args) {
    counts.add({std::string(args.bytes(0)), static_cast<std::uint32_t>(args.integer(1))}, args.bytes(2),
               args.real(3));
  }

  Cell result() const {
    auto lines = nlohmann::json::array();
    for (const gpu::HotLine& hot : counts.ranked()) {
      if (hot.file.empty() || hot.share == 0) continue;
      lines.push_back({{"file", hot.file}, {"line", hot.line}, {"share", hot.share}});
      if (hot.samples) lines.back()["samples"] = *hot.samples;
      if (hot.instructions) lines.back()["instructions"] = *hot.instructions;
      if (!hot.stall.empty()) lines.back()["stall"] = hot.stall;
    }
    return json_text(lines);
  }

  gpu::LineCounts counts;
};

/// SQLite keeps a zeroed pointer for each group.
template <class Group>
Group& group_of(sqlite3_context* context) {
  Group*& group = *static_cast<Group**>(sqlite3_aggregate_context(context, sizeof(Group*)));
  if (group == nullptr) group = new Group;
  return *group;
}

template <class Group, auto kChange>
void change_group(sqlite3_context* context, int count, sqlite3_value** values) {
  const Arguments args{context, count, values};
  answer(context, [&] {
    std::invoke(kChange, group_of<Group>(args.context), args);
    return Cell();
  });
}

/// A group that can remove a row makes a window function too.
template <class Group>
void define_aggregate(sqlite3* connection, const char* name, int count) {
  static constexpr auto kCurrent =
      +[](sqlite3_context* context) { answer(context, [&] { return group_of<Group>(context).result(); }); };
  const auto finish = [](sqlite3_context* context) {
    kCurrent(context);
    delete &group_of<Group>(context);
  };
  void (*remove)(sqlite3_context*, int, sqlite3_value**) = nullptr;
  if constexpr (requires { &Group::remove; }) remove = change_group<Group, &Group::remove>;
  sqlite3_create_window_function(connection, name, count, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                 change_group<Group, &Group::add>, finish,
                                 remove != nullptr ? kCurrent : nullptr, remove, nullptr);
}

}  // namespace

void register_aggregates(sqlite3* connection) {
  define_aggregate<Percentile>(connection, "median", 1);
  define_aggregate<Percentile>(connection, "percentile", 2);
  define_aggregate<StandardDeviation>(connection, "stddev", 1);
  define_aggregate<GeometricMean>(connection, "geomean", 1);
  define_aggregate<StallRanking>(connection, "rank_stalls", 2);
  define_aggregate<LineRanking>(connection, "rank_lines", 4);
  define(connection, "is_stall_metric", 1, Uses::Arguments,
         [](const Arguments& args) { return gpu::warp_state(args.bytes(0)).has_value(); });
  define(connection, "is_line_metric", 1, Uses::Arguments,
         [](const Arguments& args) { return gpu::LineCounts::reads(args.bytes(0)); });
}

}  // namespace profdb::sql
