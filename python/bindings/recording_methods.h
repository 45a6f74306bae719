#pragma once

#include <limits>
#include <utility>

#include "base/fail.h"
#include "python/bindings/bindings.h"

namespace profdb::python {

/// Adds `record`, its relatives and `scope` to the class of EventTracing.
void add_recording_methods(py::handle tracing_class);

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

}  // namespace profdb::python
