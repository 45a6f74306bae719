#include "profdb/nvtx_state.h"

#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

using namespace py::literals;

void bind_range(py::module_& module) {
  py::class_<INvtxRange, std::shared_ptr<INvtxRange>> type(module, "INvtxRange");
  add_constants(type, "PayloadType_PAYLOAD",
                {"UNKNOWN", "UINT64", "INT64", "DOUBLE", "UINT32", "INT32", "FLOAT", "JSON"});
  type.def("name", text_method(&INvtxRange::name))
      .def("has_attributes", &INvtxRange::has_attributes)
      .def("category", &INvtxRange::category)
      .def("color", &INvtxRange::color)
      .def("message", text_method(&INvtxRange::message))
      .def("payload_type", [](const INvtxRange& self) { return static_cast<int>(self.payload_type()); })
      .def("payload_as_uint64", &INvtxRange::payload_as_uint64)
      .def("payload_as_double", &INvtxRange::payload_as_double)
      .def("payload_as_string", text_method(&INvtxRange::payload_as_string))
      .def("__repr__", [](const INvtxRange& self) { return to_text("<INvtxRange " + self.name() + ">"); });
}

void bind_domain(py::module_& module) {
  using Domain = INvtxDomainInfo;
  py::class_<Domain, std::shared_ptr<Domain>>(module, "INvtxDomainInfo")
      .def("name", text_method(&Domain::name))
      .def("push_pop_ranges", [](const Domain& self) { return to_texts(self.push_pop_ranges()); })
      .def("start_end_ranges", [](const Domain& self) { return to_texts(self.start_end_ranges()); })
      .def(
          "push_pop_range",
          [](const Domain& self, py::handle idx) { return self.push_pop_range(to_index(idx)); }, "idx"_a)
      .def(
          "start_end_range",
          [](const Domain& self, py::handle idx) { return self.start_end_range(to_index(idx)); }, "idx"_a)
      .def("__str__", text_method(&Domain::name))
      .def("__repr__", [](const Domain& self) { return to_text("<INvtxDomainInfo " + self.name() + ">"); });
}

py::tuple domain_ids(const INvtxState& state) {
  py::list ids;
  for (const std::uint64_t id : state.domains()) ids.append(id);
  return ids;
}

std::shared_ptr<INvtxDomainInfo> domain_at(const INvtxState& state, const py::int_& id) {
  if (!domain_ids(state).contains(id)) throw py::key_error("no NVTX domain has this ID");
  return state.domain_by_id(id.cast<std::uint64_t>());
}

}  // namespace

void bind_nvtx_state(py::module_& module) {
  bind_range(module);
  bind_domain(module);
  py::class_<INvtxState, std::shared_ptr<INvtxState>>(module, "INvtxState")
      .def("domains", domain_ids)
      .def("domain_by_id", &INvtxState::domain_by_id, "id"_a)
      .def("__getitem__", domain_at)
      .def("__len__", [](const INvtxState& self) { return self.domains().size(); })
      // Like a dict, and like ncu_report in spite of its manual, it yields the keys.
      .def("__iter__", [](const INvtxState& self) { return py::iter(domain_ids(self)); });
}

}  // namespace profdb::python
