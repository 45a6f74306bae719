#include "db/query/kernel_functions.h"

#include <algorithm>
#include <map>
#include <memory>

#include "base/digest.h"
#include "db/query/kernel_names.h"
#include "sql/define.h"

namespace profdb::sql {
namespace {

/// A label depends on all kernels, so all are kept until the database changes.
struct KernelLabel {
  Cell operator()(const Arguments& args) {
    if (args.is_null(0)) return {};
    unsigned version = 0;
    sqlite3_file_control(db.handle(), "main", SQLITE_FCNTL_DATA_VERSION, &version);
    if (labels.empty() || version != data_version) labels = db::label_all_kernels(db);
    data_version = version;
    const auto label = labels.find(KernelId{args.integer(0)});
    return label == labels.end() ? Cell() : label->second;
  }

  db::Connection& db;
  unsigned data_version = 0;
  std::map<KernelId, std::string> labels;
};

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

void register_kernel_functions(db::Connection& db) {
  define(db.handle(), "text_key", -1, Uses::Arguments, [](const Arguments& args) {
    std::vector<std::string_view> texts;
    for (int i = 0; i < args.count; ++i) texts.push_back(args.text(i));
    return text_key(texts);
  });
  define(db.handle(), "stable_kernel_name", 3, Uses::Arguments, [](const Arguments& args) {
    return gpu::name_kernel(args.text(0), args.text(1), args.text(2)).stable_name;
  });
  define(db.handle(), "kernel_label", 1, Uses::Tables, KernelLabel{db});
  // Which kernels fit best depends on all of them, so all are read, once for each statement.
  define(db.handle(), "kernel_matches", 2, Uses::Tables, [&db](const Arguments& args) {
    const auto pick = [&] {
      return std::make_shared<std::vector<KernelId>>(db::matching_kernels(db, args.text(1)));
    };
    return args.is_null(1) || std::ranges::binary_search(*args.kept(1, pick), KernelId{args.integer(0)});
  });
}

}  // namespace profdb::sql
