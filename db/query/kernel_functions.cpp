#include "db/query/kernel_functions.h"

#include <sqlite3.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/digest.h"
#include "gpu/kernel_name_pattern.h"
#include "sql/arguments.h"

namespace profdb::sql {
namespace {

using KernelIds = std::unordered_set<std::int64_t>;

struct AllKernels {
  /// Returns SQLite's result code.
  int read(sqlite3* connection) {
    sqlite3_stmt* row = nullptr;
    sqlite3_prepare_v2(connection, "SELECT kernel_id, name, demangled_name, mangled_name FROM _kernels", -1,
                       &row, nullptr);
    if (row == nullptr) return sqlite3_errcode(connection);
    while (sqlite3_step(row) == SQLITE_ROW) {
      const auto column = [&](int index) { return text_of(sqlite3_column_value(row, index)); };
      ids.push_back(sqlite3_column_int64(row, 0));
      pointers.push_back(&names.emplace_back(gpu::name_kernel(column(1), column(2), column(3))));
    }
    return sqlite3_finalize(row);
  }

  std::vector<std::int64_t> ids;
  std::deque<gpu::KernelName> names;
  std::vector<const gpu::KernelName*> pointers;
};

struct Labels {
  unsigned data_version = 0;
  std::unordered_map<std::int64_t, std::string> of_kernel;
};

/// A label depends on all kernels, so all are kept until the database changes.
void kernel_label(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  if (sqlite3_value_type(args[0]) == SQLITE_NULL) return sqlite3_result_null(context);
  sqlite3* connection = sqlite3_context_db_handle(context);
  Labels& labels = *static_cast<Labels*>(sqlite3_user_data(context));
  unsigned version = 0;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_DATA_VERSION, &version);
  if (labels.of_kernel.empty() || version != labels.data_version) {
    AllKernels all;
    if (const int code = all.read(connection); code != SQLITE_OK)
      return sqlite3_result_error_code(context, code);
    labels = {version};
    for (auto id = all.ids.begin(); std::string& label : gpu::kernel_labels(all.pointers))
      labels.of_kernel[*id++] = std::move(label);
  }
  const auto label = labels.of_kernel.find(sqlite3_value_int64(args[0]));
  if (label == labels.of_kernel.end()) return sqlite3_result_null(context);
  sqlite3_result_text64(context, label->second.data(), label->second.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

/// Which kernels fit best depends on all of them, so all are read, once for each statement.
void kernel_matches(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  if (sqlite3_value_type(args[1]) == SQLITE_NULL) return sqlite3_result_int(context, 1);
  const std::int64_t id = sqlite3_value_int64(args[0]);
  if (const auto* kept = static_cast<const KernelIds*>(sqlite3_get_auxdata(context, 1))) {
    return sqlite3_result_int(context, kept->contains(id));
  }
  AllKernels all;
  const int code = all.read(sqlite3_context_db_handle(context));
  if (code != SQLITE_OK) return sqlite3_result_error_code(context, code);
  auto picked = std::make_unique<KernelIds>();
  for (const std::size_t i : gpu::pick_kernels(all.pointers, text_of(args[1]))) picked->insert(all.ids[i]);
  sqlite3_result_int(context, picked->contains(id));
  sqlite3_set_auxdata(context, 1, picked.release(), [](void* kept) { delete static_cast<KernelIds*>(kept); });
}

void stable_kernel_name(sqlite3_context* context, int /*count*/, sqlite3_value** args) {
  const gpu::KernelName name = gpu::name_kernel(text_of(args[0]), text_of(args[1]), text_of(args[2]));
  sqlite3_result_text64(context, name.stable_name.data(), name.stable_name.size(), SQLITE_TRANSIENT,
                        SQLITE_UTF8);
}

void key_of_arguments(sqlite3_context* context, int count, sqlite3_value** args) {
  std::vector<std::string_view> texts;
  for (sqlite3_value* value : std::span(args, count)) texts.push_back(text_of(value));
  sqlite3_result_int64(context, text_key(texts));
}

}  // namespace

std::int64_t text_key(const std::vector<std::string_view>& texts) {
  Hasher hasher;
  for (const std::string_view text : texts) hasher.append(text).append("\n");
  const Digest digest = hasher.digest();
  std::uint64_t key = 0;
  for (const char byte : digest.view().substr(0, sizeof key))
    key = key << 8U | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(key >> 1U);
}

void register_kernel_functions(sqlite3* connection) {
  sqlite3_create_function(connection, "text_key", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          key_of_arguments, nullptr, nullptr);
  sqlite3_create_function_v2(connection, "kernel_label", 1, SQLITE_UTF8, new Labels, kernel_label, nullptr,
                             nullptr, [](void* kept) { delete static_cast<Labels*>(kept); });
  sqlite3_create_function(connection, "kernel_matches", 2, SQLITE_UTF8, nullptr, kernel_matches, nullptr,
                          nullptr);
  sqlite3_create_function(connection, "stable_kernel_name", 3, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                          stable_kernel_name, nullptr, nullptr);
}

}  // namespace profdb::sql
