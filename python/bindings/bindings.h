#pragma once

// What the files of the extension module share. python/profdb/_core.pyi has the types and the documentation.

#include <pybind11/pybind11.h>

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "profdb/cell.h"
#include "profdb/value.h"

namespace profdb::python {

namespace py = pybind11;

/// Names come from other people's programs, and need not be UTF-8. As in file names, a stray byte becomes a
/// lone surrogate and back, where pybind11's own conversion would raise.
py::str to_text(std::string_view text);
std::string from_text(py::handle text);

py::tuple to_texts(const std::vector<std::string>& texts);
/// Refuses a lone string, which would pass for a sequence of letters.
std::vector<std::string> from_texts(py::handle texts);

/// None, str, float or int.
py::object to_object(const Value& value);
/// None, int, float, str or bytes.
py::object from_cell(const Cell& cell);

/// Raises IndexError for a negative or huge one.
std::size_t to_index(py::handle index);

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

/// Defines PREFIX_NAME = 0, 1, ... on a class, as NVIDIA's modules spell an enum.
void add_constants(py::handle type, std::string_view prefix, std::initializer_list<const char*> names);

/// A method that returns text, for `def`.
template <class Class, class Result>
auto text_method(Result (Class::*method)() const) {
  return [method](const Class& self) { return to_text((self.*method)()); };
}

void bind_metric(py::module_& module);
void bind_nvtx_state(py::module_& module);
void bind_action(py::module_& module);
void bind_context(py::module_& module);
void bind_database(py::module_& module);
void bind_verbs(py::module_& module);
void bind_rules(py::module_& module);
void bind_scan(py::module_& module);
void bind_recording(py::module_& module);
/// Adds `record`, its relatives and `scope` to the class of EventTracing.
void add_recording_methods(py::handle tracing_class);

}  // namespace profdb::python
