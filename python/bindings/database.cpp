// The plain calls behind profdb.Database, which adds the conveniences.

#include "profdb/database.h"

#include "base/notice.h"
#include "base/python.h"
#include "db/objects/object_store.h"
#include "db/query/fingerprints.h"
#include "python/bindings/bindings.h"
#include "python/bindings/interrupts.h"

namespace profdb::python {
namespace {

py::object or_none(const std::string& text) { return text.empty() ? py::object(py::none()) : to_text(text); }

py::list runs(const Database& database) {
  py::list rows;
  for (const Run& run : database.runs()) {
    py::dict tags;
    for (const auto& [key, value] : run.tags) tags[to_text(key)] = to_text(value);
    rows.append(py::make_tuple(raw(run.id), to_text(run.name), or_none(run.commit), or_none(run.branch),
                               run.time, tags));
  }
  return rows;
}

py::list reports(const Database& database, py::handle run) {
  const std::optional<RunId> id =
      run.is_none() ? std::nullopt : std::optional(database.find_run(from_text(run)));
  py::list rows;
  for (const Report& report : database.reports(id)) {
    rows.append(py::make_tuple(raw(report.id), raw(report.run_id), to_text(report.path), report.format,
                               or_none(report.tool_version)));
  }
  return rows;
}

Cell to_cell(py::handle value) {
  if (value.is_none()) return {};
  if (py::isinstance<py::str>(value)) return from_text(value);
  if (py::isinstance<py::bytes>(value)) return Bytes{value.cast<std::string>()};
  // These two take NumPy's numbers too, and raise for an integer past 64 bits or for any other type.
  Cell number = PyIndex_Check(value.ptr()) ? Cell(std::int64_t{PyLong_AsLongLong(value.ptr())})
                                           : Cell(PyFloat_AsDouble(value.ptr()));
  if (PyErr_Occurred()) throw py::error_already_set();
  return number;
}

py::tuple query(const Database& database, py::handle sql, const py::dict& parameters) {
  std::map<std::string, Cell> values;
  for (const auto& [name, value] : parameters) values[from_text(name)] = to_cell(value);
  const QueryResult result =
      with_interrupts(database, [&] { return database.query(from_text(sql), values); });

  py::list rows;
  for (const std::vector<Cell>& cells : result.rows) {
    py::tuple row(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) row[i] = from_cell(cells[i]);
    rows.append(row);
  }
  return py::make_tuple(to_texts(result.columns), rows);
}

py::tuple result_row(const IngestResult& result) {
  const char* status = result.status == IngestResult::Status::Stored    ? "stored"
                       : result.status == IngestResult::Status::Skipped ? "skipped"
                                                                        : "failed";
  const py::object report_id = result.report_id ? py::cast(raw(*result.report_id)) : py::none();
  return py::make_tuple(to_text(result.path.string()), status, report_id, or_none(result.run), result.actions,
                        result.events, or_none(result.error), to_texts(result.warnings));
}

/// Lets other threads run, so the caller must not have shared `database` with them.
py::list ingest(const Database& database, py::handle paths, py::handle name, py::handle commit,
                py::handle branch, py::handle time, const py::dict& tags, bool partial, py::handle decimal,
                py::handle rank, py::handle rank_pattern, py::handle device) {
  IngestOptions options{.run = {from_text(name), from_text(commit), from_text(branch), from_text(time)},
                        .partial = partial,
                        .rank_pattern = from_text(rank_pattern),
                        .device = from_text(device)};
  if (!decimal.is_none())
    options.decimal_mark = from_text(decimal) == "point" ? DecimalMark::Point : DecimalMark::Comma;
  if (!rank.is_none()) options.rank = rank.cast<std::int64_t>();
  options.on_notice = notify;
  options.on_file = [](const IngestResult& result) {
    if (result.status != IngestResult::Status::Skipped) return;
    for (const std::string& warning : result.warnings) notify(result.path.string() + ": " + warning);
  };
  for (const auto& [key, value] : tags) options.run.tags[from_text(key)] = from_text(value);
  options.on_progress = [](double /*share*/) {
    const py::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  const std::vector<std::string> files = from_texts(paths);
  const std::vector<IngestResult> results = with_interruptible_waits([&] {
    const py::gil_scoped_release unlocked;
    return ingest_files(database, {files.begin(), files.end()}, options);
  });

  py::list rows;
  for (const IngestResult& result : results) rows.append(result_row(result));
  return rows;
}

/// Lets other threads run, as it may have to wait, or to upgrade the file.
Database open_database(py::handle path, bool create) {
  const std::string name = from_text(path);
  return with_interruptible_waits([&] {
    const py::gil_scoped_release unlocked;
    return Database::open(name, create ? Database::Access::Create : Database::Access::Read);
  });
}

/// Through sys.stderr, which a notebook shows.
void notify_in_python(std::string_view message) {
  if (!may_take_gil) return notify_on_stderr(message);
  const py::gil_scoped_acquire locked;
  PySys_FormatStderr("profdb: %s\n", std::string(message).c_str());
}

void introduce_python() {
  const py::object program = py::module_::import("sys").attr("executable");
  const py::object package = py::module_::import("sys").attr("modules")["profdb"].attr("__file__");
  set_running_python(program.is_none() ? "" : from_text(program),
                     std::filesystem::absolute(from_text(package)).parent_path().parent_path().string());
}

}  // namespace

void bind_database(py::module_& module) {
  introduce_python();
  set_notice_handler(notify_in_python);
  py::class_<Database>(module, "Database")
      .def_static("open", open_database)
      .def_static("temporary", &Database::temporary)
      .def("runs", runs)
      .def("reports", reports)
      .def("report", [](const Database& self, std::int64_t id) { return self.report(ReportId{id}); })
      .def("action", [](const Database& self, std::int64_t id) { return self.action(ActionId{id}); })
      .def("query", query)
      .def("ingest", ingest, py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(), py::arg(),
           py::arg("decimal") = py::none(), py::arg("rank") = py::none(), py::arg("rank_pattern") = "",
           py::arg("device") = "")
      .def("run_uids",
           [](const Database& self) {
             py::dict uids;
             for (const db::RunIdentity& it : db::run_identities(db::connection_of(self)))
               uids[py::cast(raw(it.run))] = py::bytes(it.uid);
             return uids;
           })
      .def("highest_run_id",
           [](const Database& self) { return raw(db::highest_run_id(db::connection_of(self))); })
      .def("fingerprint",
           [](const Database& self, std::int64_t run) {
             return db::digest_of_rows_in_run(db::connection_of(self), RunId{run}).hex();
           })
      .def("is_outdated", [](const Database& self) { return db::connection_of(self).is_outdated(); })
      .def("statement_count", [](const Database& self) { return db::connection_of(self).statement_count(); });
}

}  // namespace profdb::python
