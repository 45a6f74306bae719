// The methods of EventTracing that are called for every event. pybind11's dispatch alone would cost several
// clock reads, so the usual call, with right arguments by position, goes to them straight from CPython.

#include <optional>

#include "profdb/event_tracing.h"
#include "python/bindings/bindings.h"
#include "record/live/trace_buffer.h"

namespace profdb::python {
namespace {

using py::handle;

/// The string's own UTF-8, which Python keeps: recording must not allocate.
std::string_view view_text(py::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw py::error_already_set();
  return {bytes, static_cast<std::size_t>(size)};
}

/// Like py::cast, less the search for the type.
EventTracing& unwrap(handle self) {
  static const py::detail::type_info* const type = py::detail::get_type_info(typeid(EventTracing));
  py::detail::type_caster_generic caster(type);
  if (!caster.load(self, false) || caster.value == nullptr) throw py::type_error("expected an EventTracing");
  return *static_cast<EventTracing*>(caster.value);
}

template <class Number>
py::object record_as(handle self, handle name_space, handle id, handle name, handle value) {
  Number number{};
  if constexpr (std::is_integral_v<Number>) {
    number = to_integer<Number>(value);
  } else {
    number = PyFloat_AsDouble(value.ptr());
    if (PyErr_Occurred()) throw py::error_already_set();
  }
  unwrap(self).record(view_text(name_space), to_integer<std::int32_t>(id), view_text(name), number);
  return py::none();
}

py::object record(handle self, handle name_space, handle id, handle name, handle value) {
  if (!PyIndex_Check(value.ptr())) return record_as<double>(self, name_space, id, name, value);
  // Past the range of its result, this gives the nearest end, which has the right sign.
  const bool negative = PyNumber_AsSsize_t(value.ptr(), nullptr) < 0;
  if (negative && PyErr_Occurred()) throw py::error_already_set();
  return (negative ? record_as<std::int64_t> : record_as<std::uint64_t>)(self, name_space, id, name, value);
}

template <auto Method>
py::object record_times(handle self, handle name_space, handle id, handle name, handle start, handle second) {
  (unwrap(self).*Method)(view_text(name_space), to_integer<std::int32_t>(id), view_text(name),
                         to_integer<std::uint64_t>(start), to_integer<std::uint64_t>(second));
  return py::none();
}

/// A TraceScope that runs from `__enter__` to `__exit__`.
struct Scope {
  struct State {
    py::object owners[3];
    EventTracing& tracing;
    std::string_view name_space;
    std::int32_t id;
    std::string_view name;
    std::optional<TraceScope> running;
  };

  PyObject head;
  State state;

  static State& of(PyObject* self) { return reinterpret_cast<Scope*>(self)->state; }

  static PyObject* enter(PyObject* self, PyObject* /*nothing*/) noexcept {
    State& scope = of(self);
    scope.running.emplace(scope.tracing, scope.name_space, scope.id, scope.name);
    Py_RETURN_NONE;
  }

  static PyObject* exit(PyObject* self, PyObject* const* /*exception*/, Py_ssize_t /*count*/) noexcept {
    of(self).running.reset();
    Py_RETURN_NONE;
  }

  static void destroy(PyObject* self) noexcept {
    PyTypeObject* type = Py_TYPE(self);
    std::destroy_at(&of(self));
    PyObject_Free(self);
    Py_DECREF(type);
  }
};

template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

PyTypeObject* make_scope_type() {
  static PyMethodDef methods[] = {
      {"__enter__", Scope::enter, METH_NOARGS}, {"__exit__", as_method(Scope::exit), METH_FASTCALL}, {}};
  PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void*>(Scope::destroy)}, {Py_tp_methods, methods}, {}};
  PyType_Spec spec{"profdb.TraceScope", sizeof(Scope), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  PyObject* type = PyType_FromSpec(&spec);
  if (type == nullptr) throw py::error_already_set();
  return reinterpret_cast<PyTypeObject*>(type);
}

py::object scope(handle self, handle name_space, handle id, handle name) {
  static PyTypeObject* const type = make_scope_type();
  EventTracing& tracing = unwrap(self);
  const auto number = to_integer<std::int32_t>(id);
  const std::string_view texts[] = {view_text(name_space), view_text(name)};
  record::TraceBuffer::check_text(texts[0], texts[1]);

  Scope* made = PyObject_New(Scope, type);
  if (made == nullptr) throw py::error_already_set();
  const auto own = [](handle object) { return py::reinterpret_borrow<py::object>(object); };
  new (&made->state)
      Scope::State{{own(self), own(name_space), own(name)}, tracing, texts[0], number, texts[1]};
  return py::reinterpret_steal<py::object>(&made->head);
}

/// `Function` as pybind11 wraps it.
template <auto Function>
handle general_method;

template <auto Function, std::size_t... Index>
PyObject* call(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) noexcept {
  try {
    if (keywords == nullptr && count == sizeof...(Index))
      return Function(self, arguments[Index]...).release().ptr();
  } catch (...) {  // NOLINT(bugprone-empty-catch): nothing was recorded, and pybind11 will raise it properly
  }
  const auto bound = py::reinterpret_steal<py::object>(PyMethod_New(general_method<Function>.ptr(), self));
  return bound ? PyObject_Vectorcall(bound.ptr(), arguments, count, keywords) : nullptr;
}

template <auto Function, class... Names>
void add_method(handle type, const char* name, const char* summary, Names... last_parameters) {
  general_method<Function> =
      py::cpp_function(Function, py::name(name), py::arg("self"), py::arg("namespace"),
                       py::arg("namespace_id"), py::arg("name"), py::arg(last_parameters)...)
          .release();
  const auto direct = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return as_method(call<Function, Index...>);
  }(std::make_index_sequence<3 + sizeof...(Names)>());
  static PyMethodDef definition{name, direct, METH_FASTCALL | METH_KEYWORDS, summary};
  PyObject* method = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &definition);
  if (method == nullptr) throw py::error_already_set();
  type.attr(name) = py::reinterpret_steal<py::object>(method);
}

}  // namespace

void add_recording_methods(handle tracing_class) {
  add_method<record>(tracing_class, "record", "Records a float as f64, a negative integer as s64, or a u64.",
                     "value");
  add_method<record_as<std::uint64_t>>(tracing_class, "record_u64", "Records an unsigned integer.", "value");
  add_method<record_as<std::int64_t>>(tracing_class, "record_s64", "Records a signed integer.", "value");
  add_method<record_as<double>>(tracing_class, "record_f64", "Records a float.", "value");
  add_method<record_times<&EventTracing::record_time_duration>>(tracing_class, "record_time_duration",
                                                                "Records a start and a duration, in ns.",
                                                                "start_timestamp", "duration");
  add_method<record_times<&EventTracing::record_time_interval>>(tracing_class, "record_time_interval",
                                                                "Records a start and an end, in ns.",
                                                                "start_timestamp", "end_timestamp");
  add_method<scope>(tracing_class, "scope", "A context manager that records the time of its block.");
}

}  // namespace profdb::python
