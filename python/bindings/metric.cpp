#include "profdb/metric.h"

#include <span>

#include "gpu/metric_attributes.h"
#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

using namespace py::literals;

/// NVIDIA's modules have None where C++ has NONE.
template <class Enum>
py::object unless_none(Enum enumerator) {
  if (enumerator == Enum::NONE) return py::none();
  return py::int_(static_cast<int>(enumerator));
}

ValueKind to_kind(int kind) {
  return kind >= 0 && kind <= static_cast<int>(ValueKind::UINT64) ? static_cast<ValueKind>(kind)
                                                                  : ValueKind::UNKNOWN;
}

py::object value_of(const IMetric& metric, py::handle instance) {
  if (!instance.is_none()) return to_object(metric.value(to_index(instance)));
  // For a metric that has only numeric instances, ncu_report gives a zero of their kind, and scripts add it
  // up.
  if (!metric.has_value()) {
    const ValueKind kind = metric.kind();
    if (kind == ValueKind::FLOAT || kind == ValueKind::DOUBLE) return py::float_(0.0);
    if (kind == ValueKind::UINT32 || kind == ValueKind::UINT64) return py::int_(0);
  }
  return to_object(metric.value());
}

/// Defines a method that reads the value, or an instance if it is given one.
template <class Class, class Read>
void def_reader(Class& type, const char* name, Read read) {
  type.def(
      name,
      [read](const IMetric& metric, py::handle instance) {
        return instance.is_none() ? read(metric) : read(metric, to_index(instance));
      },
      "instance"_a = py::none());
}

/// Defines a method that takes (kind, value) or (instance, kind, value).
template <class Given, class Class, class Write>
void def_writer(Class& type, const char* name, Write write) {
  type.def(
      name,
      [write](IMutableMetric& metric, int kind, Given value) { return write(metric, value, to_kind(kind)); },
      "value_kind"_a, "value"_a);
  type.def(
      name,
      [write](IMutableMetric& metric, py::handle instance, int kind, Given value) {
        return write(metric, value, to_index(instance), to_kind(kind));
      },
      "instance"_a, "value_kind"_a, "value"_a);
}

/// From the lower-case names of its enumerators, of which the empty one is NONE.
void add_enum(py::handle type, std::string_view prefix, std::span<const std::string_view> names) {
  for (int number = 0; const std::string_view name : names) {
    const py::object upper = to_text(name.empty() ? "none" : name).attr("upper")();
    py::setattr(type, py::str("{}_{}").format(prefix, upper), py::int_(number++));
  }
}

void bind_mutable_metric(py::module_& module) {
  py::class_<IMutableMetric, IMetric, std::shared_ptr<IMutableMetric>> type(module, "IMutableMetric");
  type.def("mutable_correlation_ids", &IMutableMetric::mutable_correlation_ids);
  def_writer<double>(type, "set_double", [](auto& metric, auto value, auto... where) {
    return metric.set_double(where..., value);
  });
  def_writer<std::uint64_t>(type, "set_uint64", [](auto& metric, auto value, auto... where) {
    return metric.set_uint64(where..., value);
  });
  def_writer<py::handle>(type, "set_string", [](auto& metric, auto value, auto... where) {
    return metric.set_string(where..., from_text(value));
  });
}

}  // namespace

void bind_metric(py::module_& module) {
  py::class_<IMetric, std::shared_ptr<IMetric>> type(module, "IMetric");
  add_constants(type, "ValueKind", {"UNKNOWN", "ANY", "STRING", "FLOAT", "DOUBLE", "UINT32", "UINT64"});
  add_enum(type, "MetricType", gpu::kTypeNames);
  add_enum(type, "RollupOperation", gpu::kRollupNames);
  add_enum(type, "MetricSubtype", gpu::kSubtypeNames);
  type.def("name", text_method(&IMetric::name))
      .def("unit", text_method(&IMetric::unit))
      .def("description", text_method(&IMetric::description))
      .def("metric_type", [](const IMetric& self) { return static_cast<int>(self.metric_type()); })
      .def("metric_subtype", [](const IMetric& self) { return unless_none(self.metric_subtype()); })
      .def("rollup_operation", [](const IMetric& self) { return unless_none(self.rollup_operation()); })
      .def("value", value_of, "idx"_a = py::none())
      .def("has_value", [](const IMetric& self) { return self.has_value(); })
      .def(
          "has_value", [](const IMetric& self, int kind) { return self.has_value(to_kind(kind)); },
          "value_kind"_a)
      .def("num_instances", &IMetric::num_instances)
      .def("has_correlation_ids", &IMetric::has_correlation_ids)
      .def("correlation_ids", &IMetric::correlation_ids)
      .def("__str__", text_method(&IMetric::name))
      .def("__repr__", [](const IMetric& self) {
        return py::str("<IMetric {} = {!r}>").format(to_text(self.name()), to_object(self.value()));
      });
  def_reader(type, "kind", [](auto& self, auto... at) { return static_cast<int>(self.kind(at...)); });
  def_reader(type, "as_double", [](auto& self, auto... at) { return self.as_double(at...); });
  def_reader(type, "as_uint64", [](auto& self, auto... at) { return self.as_uint64(at...); });
  def_reader(type, "as_string", [](auto& self, auto... at) -> py::object {
    const std::optional<std::string> text = self.as_string(at...);
    if (!text) return py::none();
    return to_text(*text);
  });
  bind_mutable_metric(module);
}

}  // namespace profdb::python
