#include "base/fail.h"
#include "python/bindings/bindings.h"

namespace profdb::python {

py::str to_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

std::string from_text(py::handle text) {
  if (!PyUnicode_Check(text.ptr())) {
    throw py::type_error(fmt::format("expected str, not {}", Py_TYPE(text.ptr())->tp_name));
  }
  PyObject* encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(encoded);
}

py::tuple to_texts(const std::vector<std::string>& texts) {
  py::tuple tuple(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) tuple[i] = to_text(texts[i]);
  return tuple;
}

std::vector<std::string> from_texts(py::handle texts) {
  if (PyUnicode_Check(texts.ptr())) throw py::type_error("expected a list of str, not one str");
  std::vector<std::string> strings;
  for (const py::handle text : texts) strings.push_back(from_text(text));
  return strings;
}

py::object to_object(const Value& value) {
  return std::visit(
      []<class T>(const T& held) -> py::object {
        if constexpr (std::is_same_v<T, std::string>) return to_text(held);
        if constexpr (std::is_floating_point_v<T>) return py::float_(held);
        if constexpr (std::is_integral_v<T>) return py::int_(held);
        return py::none();
      },
      value);
}

py::object from_cell(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return py::int_(*integer);
  if (const auto* real = std::get_if<double>(&cell)) return py::float_(*real);
  if (const auto* text = std::get_if<std::string>(&cell)) return to_text(*text);
  if (const auto* blob = std::get_if<Bytes>(&cell)) return py::bytes(blob->data);
  return py::none();
}

std::size_t to_index(py::handle index) {
  const Py_ssize_t number = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
  if (number < 0) fail(ErrorKind::OutOfRange, "the index {} is negative", number);
  return static_cast<std::size_t>(number);
}

void add_constants(py::handle type, std::string_view prefix, std::initializer_list<const char*> names) {
  int number = 0;
  for (const char* name : names) type.attr(fmt::format("{}_{}", prefix, name).c_str()) = number++;
}

}  // namespace profdb::python
