// The plain calls behind profdb.tracing and profdb.profiling.

#include <fmt/format.h>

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
  py::class_<EventTracing> tracing(module, "EventTracing");
  add_recording_methods(tracing);
  tracing.def(py::init(&open_tracing))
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
