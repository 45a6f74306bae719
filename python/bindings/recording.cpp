// The plain calls behind profdb.tracing and profdb.profiling.

#include <limits>

#include "base/fail.h"
#include "profdb/event_tracing.h"
#include "profdb/profiling_context.h"
#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

using WithoutGil = py::call_guard<py::gil_scoped_release>;

RunOptions to_run_options(const py::tuple& run) {
  RunOptions options{from_text(run[0]), from_text(run[1]), from_text(run[2]), from_text(run[3])};
  for (const auto& [key, value] : py::dict(run[4])) options.tags[from_text(key)] = from_text(value);
  return options;
}

/// The string's own UTF-8, which Python keeps: recording must not allocate.
std::string_view view_text(py::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw py::error_already_set();
  return {bytes, static_cast<std::size_t>(size)};
}

/// Takes NumPy's integers too.
template <class Integer>
Integer to_integer(py::handle value) {
  const auto number = py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()));
  if (!number) throw py::error_already_set();
  if constexpr (std::is_signed_v<Integer>) {
    const long long wide = PyLong_AsLongLong(number.ptr());
    if (!PyErr_Occurred() && std::in_range<Integer>(wide)) return static_cast<Integer>(wide);
  } else {
    const unsigned long wide = PyLong_AsUnsignedLong(number.ptr());
    if (!PyErr_Occurred() && std::in_range<Integer>(wide)) return static_cast<Integer>(wide);
  }
  PyErr_Clear();
  fail(ErrorKind::InvalidArgument, "{} is not in the range {} to {}", std::string(py::str(number)),
       std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max());
}

template <class Number>
void record_as(EventTracing& tracing, py::handle name_space, py::handle id, py::handle name,
               py::handle value) {
  Number number{};
  if constexpr (std::is_integral_v<Number>) {
    number = to_integer<Number>(value);
  } else if ((number = PyFloat_AsDouble(value.ptr())) == -1 && PyErr_Occurred()) {
    throw py::error_already_set();
  }
  tracing.record(view_text(name_space), to_integer<std::int32_t>(id), view_text(name), number);
}

void record(EventTracing& tracing, py::handle name_space, py::handle id, py::handle name, py::handle value) {
  if (!PyIndex_Check(value.ptr())) return record_as<double>(tracing, name_space, id, name, value);
  // Past the range of the result, this gives its nearest end, which has the right sign.
  const bool negative = PyNumber_AsSsize_t(value.ptr(), nullptr) < 0;
  if (PyErr_Occurred()) throw py::error_already_set();
  (negative ? record_as<std::int64_t> : record_as<std::uint64_t>)(tracing, name_space, id, name, value);
}

template <auto Method>
void record_times(EventTracing& tracing, py::handle name_space, py::handle id, py::handle name,
                  py::handle start, py::handle second) {
  (tracing.*Method)(view_text(name_space), to_integer<std::int32_t>(id), view_text(name),
                    to_integer<std::uint64_t>(start), to_integer<std::uint64_t>(second));
}

py::tuple to_row(const TraceCollection& collection) {
  const py::str types[] = {"u64", "s64", "f64", "duration"};
  const auto to_number = []<class T>(const T& held) {
    if constexpr (std::is_same_v<T, TraceDuration>) {
      return py::cast(held.ns);
    } else {
      return py::cast(held);
    }
  };
  py::list events;
  for (const TraceEvent& event : collection) {
    events.append(py::make_tuple(to_text(event.name_space), event.namespace_id, to_text(event.name),
                                 event.timestamp, types[event.value.index()],
                                 std::visit(to_number, event.value), to_text(event.host), event.pid,
                                 event.thread_id));
  }
  return py::make_tuple(collection.id, collection.timestamp, to_text(collection.host), events,
                        collection.omitted);
}

/// The caller keeps `handler` alive, in a place where the garbage collector can see it.
std::uint64_t add_handler(EventTracing& tracing, py::handle handler) {
  const py::gil_scoped_release unlocked;
  return static_cast<std::uint64_t>(
      tracing.add_collection_handler([handler](const TraceCollection& collection) {
        const py::gil_scoped_acquire locked;
        py::reinterpret_borrow<py::object>(handler)(to_row(collection));
      }));
}

std::unique_ptr<EventTracing> open_tracing(py::handle path, const py::tuple& run, py::handle buffer_bytes,
                                           py::handle host) {
  const std::string database = from_text(path);
  const TracingOptions options{to_run_options(run), to_integer<std::size_t>(buffer_bytes), from_text(host)};
  const py::gil_scoped_release unlocked;
  return std::make_unique<EventTracing>(database, options);
}

py::tuple get_collection(EventTracing& tracing, py::handle id, bool raw) {
  const auto frame = to_integer<std::uint32_t>(id);
  return to_row([&] {
    const py::gil_scoped_release unlocked;
    return tracing.get_collection(frame, raw);
  }());
}

void bind_tracing(py::module_& module) {
  const py::arg name_space("namespace"), id("namespace_id"), name("name"), value("value"),
      start("start_timestamp");
  py::class_<EventTracing>(module, "EventTracing")
      .def(py::init(&open_tracing))
      .def("record", record, name_space, id, name, value)
      .def("record_u64", record_as<std::uint64_t>, name_space, id, name, value)
      .def("record_s64", record_as<std::int64_t>, name_space, id, name, value)
      .def("record_f64", record_as<double>, name_space, id, name, value)
      .def("record_time_duration", record_times<&EventTracing::record_time_duration>, name_space, id, name,
           start, py::arg("duration"))
      .def("record_time_interval", record_times<&EventTracing::record_time_interval>, name_space, id, name,
           start, py::arg("end_timestamp"))
      .def("end_frame", &EventTracing::end_frame, WithoutGil())
      .def("flush", &EventTracing::flush, WithoutGil())
      .def("close", &EventTracing::close, WithoutGil())
      .def_property_readonly("frame", &EventTracing::frame)
      .def_property_readonly("dropped", &EventTracing::dropped)
      .def_property_readonly("run_id", [](const EventTracing& self) { return raw(self.run_id()); })
      .def("_add_handler", add_handler)
      .def(
          "_remove_handler",
          [](EventTracing& self, std::uint64_t handler) {
            self.remove_collection_handler(EventTracing::HandlerId{handler});
          },
          WithoutGil())
      .def("_get_collection", get_collection);
}

Program to_program(py::handle name, py::handle executable) {
  return {from_text(name), {from_text(executable)}};
}

std::int64_t save(const ProfilingContext& context, py::handle path, const py::tuple& run) {
  const std::string database = from_text(path);
  const RunOptions options = to_run_options(run);
  // Other threads may add samples once the lock is released.
  const ProfilingContext snapshot = context;  // NOLINT(performance-unnecessary-copy-initialization)
  const py::gil_scoped_release unlocked;
  return raw(snapshot.save(database, options));
}

void bind_profiling(py::module_& module) {
  using Statistics = ProfilingStatistics;
  py::class_<Statistics>(module, "ProfilingStatistics")
      .def_readonly("min", &Statistics::min)
      .def_readonly("max", &Statistics::max)
      .def_readonly("total", &Statistics::total)
      .def_readonly("mean", &Statistics::mean)
      .def_readonly("count", &Statistics::count)
      .def_property_readonly("samples",
                             [](const Statistics& self) {
                               py::list samples;
                               for (const std::uint64_t ns : self.samples) samples.append(ns);
                               return samples;
                             })
      .def("percentile", &Statistics::percentile, py::arg("percent"))
      .def("median", &Statistics::median)
      .def("standard_deviation", &Statistics::standard_deviation)
      .def("__repr__", [](const Statistics& self) {
        return fmt::format("<ProfilingStatistics count={} min={} mean={} max={}>", self.count, self.min,
                           self.mean, self.max);
      });

  using Context = ProfilingContext;
  py::class_<Context>(module, "ProfilingContext")
      .def(py::init())
      .def("add_batch_sample",
           [](Context& self, int type, py::handle ns) {
             self.add_sample(ProfilingBatchStatType{type}, to_integer<std::uint64_t>(ns));
           })
      .def("add_program_sample",
           [](Context& self, py::handle name, py::handle executable, int type, py::handle ns) {
             self.add_sample(to_program(name, executable), ProfilingProgramStatType{type},
                             to_integer<std::uint64_t>(ns));
           })
      .def("batch_statistics",
           [](const Context& self, int type) { return self.get_statistics(ProfilingBatchStatType{type}); })
      .def("program_statistics",
           [](const Context& self, py::handle name, py::handle executable, int type) {
             return self.get_statistics(to_program(name, executable), ProfilingProgramStatType{type});
           })
      .def("executable_statistics",
           [](const Context& self, py::handle name, int type) {
             return self.get_statistics(Executable{from_text(name)}, ProfilingProgramStatType{type});
           })
      .def("reset", &Context::reset)
      .def("save", save);
}

}  // namespace

void bind_recording(py::module_& module) {
  bind_tracing(module);
  bind_profiling(module);
}

}  // namespace profdb::python
