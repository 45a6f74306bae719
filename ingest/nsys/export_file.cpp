#include "ingest/nsys/export_file.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "base/text.h"

namespace profdb::ingest::nsys {

ExportFile::ExportFile(const std::filesystem::path& path) : db_(path, db::OpenMode::Foreign) {
  // Sorting a large export must spill to disk.
  db_.execute_script("PRAGMA temp_store = FILE; PRAGMA cache_size = -2048; PRAGMA temp.cache_size = -16384");
  // Unlike sqlite_schema's own columns, which a file can make say anything, this pragma shows what SQLite
  // parsed.
  std::map<std::string, std::map<int, std::string, std::greater<>>> versions;
  for (auto table = db_.query("PRAGMA main.table_list"); table.next();) {
    static const RE2 plain_name(R"((?i)(\w+?)(?:_V(\d{1,4}))?)");
    const auto stored_name = table.get<std::string>(1);
    std::string name;
    std::string version;
    if (table.text(2) == "table" && RE2::FullMatch(stored_name, plain_name, &name, &version)) {
      versions[to_lower(name)][version.empty() ? 0 : std::stoi(version)] = stored_name;
    }
  }
  for (const auto& [name, newest_first] : versions) {
    std::vector<std::string> filled;
    for (const auto& [version, stored_name] : newest_first) {
      if (newest_first.size() == 1 || db_.find<int>(fmt::format("SELECT 1 FROM main.[{}]", stored_name))) {
        filled.push_back(stored_name);
      }
    }
    Table& table = tables_[name];
    table.stored_name = filled.empty() ? newest_first.begin()->second : filled.front();
    if (!filled.empty()) table.unread_versions.assign(filled.begin() + 1, filled.end());
    for (auto column = db_.query(fmt::format("PRAGMA main.table_info('{}')", table.stored_name));
         column.next();) {
      table.columns.insert(to_lower(column.text(1)));
    }
  }
}

const ExportFile::Table* ExportFile::find(std::string_view table) const {
  const auto found = tables_.find(to_lower(table));
  return found == tables_.end() ? nullptr : &found->second;
}

bool ExportFile::is_from_nsight_systems() const {
  // An old export of a program that did not use CUDA has only the last few.
  const std::initializer_list<std::string_view> telling = {
      kKernelTable,       kCallTable,         kCopyTable,        kNvtxTable,
      "META_DATA_EXPORT", "EXPORT_META_DATA", "TARGET_INFO_GPU", "TARGET_INFO_SESSION_START_TIME",
      "ANALYSIS_DETAILS", "DIAGNOSTIC_EVENT", "OSRT_API",        "StringIds"};
  return std::ranges::any_of(telling, [&](std::string_view table) { return find(table) != nullptr; });
}

bool ExportFile::has(std::string_view table, std::string_view column) const {
  const Table* found = find(table);
  return found != nullptr && found->columns.contains(to_lower(column));
}

std::vector<std::string> ExportFile::unread_versions(std::string_view table) const {
  const Table* found = find(table);
  return found != nullptr ? found->unread_versions : std::vector<std::string>();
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
  const Table* found = find(table);
  const std::string source = found != nullptr ? fmt::format("FROM main.[{}]", found->stored_name) : "WHERE 0";
  return fmt::format("(SELECT {} {})", join(terms, ", "), source);
}

db::Rows ExportFile::rows(std::string_view table, std::initializer_list<std::string_view> columns,
                          std::string_view rest) {
  return db_.query(fmt::format("SELECT * FROM {} {}", select(table, columns), rest));
}

std::optional<std::string> ExportFile::value_named(std::string_view table, std::string_view name) {
  return db_.find<std::string>("SELECT value FROM " + select(table, {"name", "value"}) + " WHERE name = ?",
                               name);
}

}  // namespace profdb::ingest::nsys
