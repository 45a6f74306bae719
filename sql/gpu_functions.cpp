#include "sql/gpu_functions.h"

#include <sqlite3.h>

#include <exception>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/blob.h"
#include "base/json.h"
#include "gpu/cubin/cubin.h"
#include "gpu/hot_lines.h"
#include "gpu/stalls.h"
#include "sql/arguments.h"

namespace profdb::sql {
namespace {

using Json = nlohmann::json;

void is_debug_cubin(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  try {
    sqlite3_result_int(context, cubin::Cubin(decompress(bytes_of(args[0]))).is_debug_build());
  } catch (const std::exception&) {
    sqlite3_result_null(context);
  }
}

struct StallRanking {
  static bool reads(std::string_view name) { return gpu::warp_state(name).has_value(); }

  void add(sqlite3_value** args) {
    if (sqlite3_value_type(args[1]) == SQLITE_NULL) return;
    metrics.push_back({std::string(bytes_of(args[0])), sqlite3_value_double(args[1])});
  }

  Json result() const {
    Json stalls = Json::array();
    for (const gpu::Stall& stall : gpu::rank_stalls(metrics).ranked)
      stalls.push_back({{"reason", stall.reason}, {"share", stall.share}});
    return stalls;
  }

  std::vector<gpu::Measure> metrics;
};

struct LineRanking {
  static bool reads(std::string_view name) { return gpu::LineCounts::reads(name); }

  void add(sqlite3_value** args) {
    counts.add({std::string(bytes_of(args[0])), static_cast<std::uint32_t>(sqlite3_value_int64(args[1]))},
               bytes_of(args[2]), sqlite3_value_double(args[3]));
  }

  Json result() const {
    Json lines = Json::array();
    for (const gpu::HotLine& hot : counts.ranked()) {
      if (hot.file.empty() || hot.share == 0) continue;
      Json& line = lines.emplace_back(Json{{"file", hot.file}, {"line", hot.line}, {"share", hot.share}});
      if (hot.samples) line["samples"] = *hot.samples;
      if (hot.instructions) line["instructions"] = *hot.instructions;
      if (!hot.stall.empty()) line["stall"] = hot.stall;
    }
    return lines;
  }

  gpu::LineCounts counts;
};

/// SQLite keeps a zeroed pointer for each group.
template <class Ranking>
Ranking& ranking_of(sqlite3_context* context) {
  Ranking*& ranking = *static_cast<Ranking**>(sqlite3_aggregate_context(context, sizeof(Ranking*)));
  if (ranking == nullptr) ranking = new Ranking;
  return *ranking;
}

template <class Ranking>
void define(sqlite3* connection, const char* filter_name, const char* name, int arguments) {
  const auto reads = [](sqlite3_context* context, int /*count*/, sqlite3_value** args) {
    sqlite3_result_int(context, Ranking::reads(bytes_of(args[0])));
  };
  const auto add = [](sqlite3_context* context, int /*count*/, sqlite3_value** args) {
    ranking_of<Ranking>(context).add(args);
  };
  const auto finish = [](sqlite3_context* context) {
    const std::unique_ptr<Ranking> ranking(&ranking_of<Ranking>(context));
    const std::string text = json_text(ranking->result());
    sqlite3_result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  };
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  sqlite3_create_function(connection, filter_name, 1, kFlags, nullptr, reads, nullptr, nullptr);
  sqlite3_create_function(connection, name, arguments, kFlags, nullptr, nullptr, add, finish);
}

}  // namespace

void register_gpu_functions(sqlite3* connection) {
  sqlite3_create_function(connection, "is_debug_cubin", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          is_debug_cubin, nullptr, nullptr);
  define<StallRanking>(connection, "is_stall_metric", "rank_stalls", 2);
  define<LineRanking>(connection, "is_line_metric", "rank_lines", 4);
}

}  // namespace profdb::sql
