// Streams a query to the Parquet export.

#include "db/objects/object_store.h"
#include "profdb/database.h"
#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{8} << 20;
constexpr std::size_t kBytesPerCell = 16;

/// Calls `take` with one batch after another, each a list of columns. Text comes as bytes, which may be
/// anything. `run` is the value of ?1, if the statement has one.
void scan(const Database& database, const std::string& sql, py::handle run, const py::function& take) {
  db::Connection& db = db::connection_of(database);
  db.execute_script("PRAGMA mmap_size = 0");  // mapped pages would count as this process's memory
  db::Rows row = run.is_none() ? db.query(sql) : db.query(sql, run.cast<std::int64_t>());
  for (bool more = row.next(); more;) {
    std::vector<py::list> columns(row.column_count());
    for (std::size_t bytes = 0; more && bytes < kBatchBytes; more = row.next()) {
      for (int i = 0; i < std::ssize(columns); ++i) {
        const Cell cell = row.cell(i);
        const auto* text = std::get_if<std::string>(&cell);
        const auto* blob = std::get_if<Bytes>(&cell);
        columns[i].append(text ? py::bytes(*text) : from_cell(cell));
        bytes += kBytesPerCell + (text ? text->size() : 0) + (blob ? blob->data.size() : 0);
      }
    }
    py::list batch;
    for (const py::list& column : columns) batch.append(column);
    take(batch);
  }
}

}  // namespace

void bind_scan(py::module_& module) { module.def("scan", scan); }

}  // namespace profdb::python
