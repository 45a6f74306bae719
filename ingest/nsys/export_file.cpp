#include "ingest/nsys/export_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace profdb::ingest::nsys {

ExportFile::ExportFile(const std::filesystem::path& path) : db_(path, db::OpenMode::Foreign) {
  // Sorting a large export must spill to disk.
  db_.execute_script("PRAGMA temp_store = FILE; PRAGMA cache_size = -16384; PRAGMA temp.cache_size = -16384");
  // Unlike sqlite_schema's own columns, which a file can make say anything, this pragma shows what SQLite
  // parsed.
  for (auto table = db_.query("PRAGMA main.table_list"); table.next();) {
    if (table.text(2) == "table") columns_[to_lower(table.text(1))];
  }
  for (auto& [table, columns] : columns_) {
    if (table.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) continue;
    for (auto column = db_.query(fmt::format("PRAGMA main.table_info('{}')", table)); column.next();) {
      columns.insert(to_lower(column.text(1)));
    }
  }
}

bool ExportFile::is_from_nsight_systems() const {
  const std::initializer_list<std::string_view> telling = {
      kKernelTable, kCallTable, kCopyTable, kNvtxTable, "META_DATA_EXPORT", "EXPORT_META_DATA"};
  return std::ranges::any_of(telling,
                             [&](std::string_view table) { return columns_.contains(to_lower(table)); });
}

bool ExportFile::has(std::string_view table, std::string_view column) const {
  const auto found = columns_.find(to_lower(table));
  return found != columns_.end() && found->second.contains(to_lower(column));
}

std::int64_t ExportFile::count(std::string_view table) {
  return db_.find<std::int64_t>("SELECT count(*) FROM " + select(table, {"start"})).value_or(0);
}

std::string ExportFile::select(std::string_view table,
                               std::initializer_list<std::string_view> columns) const {
  std::vector<std::string> terms;
  for (const std::string_view column : columns) {
    terms.push_back(has(table, column) ? fmt::format("[{}]", column) : fmt::format("NULL AS [{}]", column));
  }
  const std::string source =
      columns_.contains(to_lower(table)) ? fmt::format("FROM main.{}", table) : "WHERE 0";
  return fmt::format("(SELECT {} {})", join(terms, ", "), source);
}

}  // namespace profdb::ingest::nsys
