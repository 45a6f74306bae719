#include "db/objects/action.h"
#include "profdb/nvrules.h"
#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

using namespace py::literals;

py::object metric_at(const IAction& action, py::handle name) {
  const std::shared_ptr<IMetric> metric = action.metric_by_name(from_text(name));
  if (!metric) throw py::key_error(py::str("no metric named {!r}").format(name));
  return py::cast(metric);
}

py::object source_files(const IAction& action) {
  py::object files = py::module_::import("profdb._vendor_names").attr("map_string_string")();
  for (const auto& [name, content] : action.source_files()) files[to_text(name)] = to_text(content);
  return files;
}

/// The module that gives stored findings and markers the shapes that they have in ncu_report.
py::module_ shapes() { return py::module_::import("profdb._stored_results"); }

py::tuple rule_results(const IAction& action) {
  py::list results;
  for (const StoredFinding& finding : action.rule_results()) {
    py::list focus;
    for (const auto& [name, value, severity, info] : finding.focus_metrics) {
      focus.append(py::make_tuple(to_text(name), value, severity, to_text(info)));
    }
    results.append(shapes().attr("IRuleResult")(
        to_text(finding.rule_identifier), to_text(finding.rule_name), to_text(finding.section_identifier),
        finding.has_message, finding.type, to_text(finding.title), to_text(finding.message),
        finding.speedup ? py::cast(*finding.speedup) : py::none(), finding.speedup_type, focus,
        to_texts(finding.tables)));
  }
  return results;
}

py::list source_markers(const IAction& action) {
  py::list markers;
  for (const StoredMarker& marker : action.source_markers()) {
    markers.append(shapes().attr("marker_as_dict")(
        to_text(marker.rule_identifier), to_text(marker.section_identifier), marker.type,
        to_text(marker.message), marker.address ? py::cast(*marker.address) : py::none(),
        to_text(marker.file_name), marker.line));
  }
  return markers;
}

py::list timed_warp_samples(const IAction& action) {
  db::require_no_timed_warp_samples(action);
  return py::list();
}

template <class Class>
void def_adders(Class& type) {
  type.def(
          "add_metric", [](IAction& self, py::handle name) { return self.add_metric(from_text(name)); },
          "value_name"_a)
      .def(
          "add_integer_metric",
          [](IAction& self, py::handle name, std::uint8_t kind, std::uint64_t value) {
            return self.add_integer_metric(from_text(name), ValueKind{kind}, value);
          },
          "value_name"_a, "value_kind"_a, "value"_a)
      .def(
          "add_double_metric",
          [](IAction& self, py::handle name, std::uint8_t kind, double value) {
            return self.add_double_metric(from_text(name), ValueKind{kind}, value);
          },
          "value_name"_a, "value_kind"_a, "value"_a)
      .def(
          "add_string_metric",
          [](IAction& self, py::handle name, std::uint8_t kind, py::handle value) {
            return self.add_string_metric(from_text(name), ValueKind{kind}, from_text(value));
          },
          "value_name"_a, "value_kind"_a, "value"_a);
}

}  // namespace

void bind_action(py::module_& module) {
  py::class_<ISourceInfo, std::shared_ptr<ISourceInfo>>(module, "ISourceInfo")
      .def("file_name", text_method(&ISourceInfo::file_name))
      .def("line", &ISourceInfo::line)
      .def("__repr__", [](const ISourceInfo& self) {
        return py::str("<ISourceInfo {}:{}>").format(to_text(self.file_name()), self.line());
      });

  py::class_<IAction, std::shared_ptr<IAction>> type(module, "IAction");
  add_constants(type, "NameBase", {"FUNCTION", "DEMANGLED", "MANGLED"});
  add_constants(type, "WorkloadType", {"KERNEL", "RANGE", "CMDLIST", "GRAPH", "BENCHMARK", "COMPILED"});
  def_adders(type);
  type.def("id", [](const IAction& self) { return raw(self.id()); })
      .def(
          "name", [](const IAction& self, int base) { return to_text(self.name(IAction::NameBase{base})); },
          "name_base"_a = 0)
      .def("workload_type", [](const IAction& self) { return static_cast<int>(self.workload_type()); })
      .def("metric_names", [](const IAction& self) { return to_texts(self.metric_names()); })
      .def(
          "metric_by_name",
          [](const IAction& self, py::handle name) { return self.metric_by_name(from_text(name)); },
          "metric_name"_a)
      .def("nvtx_state", &IAction::nvtx_state)
      .def("source_info", &IAction::source_info, "address"_a)
      .def("source_files", source_files)
      .def(
          "ptx_by_pc", [](const IAction& self, std::uint64_t pc) { return to_text(self.ptx_by_pc(pc)); },
          "address"_a)
      .def(
          "sass_by_pc", [](const IAction& self, std::uint64_t pc) { return to_text(self.sass_by_pc(pc)); },
          "address"_a)
      .def("rule_results", rule_results)
      .def("rule_results_as_dicts",
           [](const IAction& self) { return shapes().attr("as_dicts")(rule_results(self)); })
      .def("source_markers", source_markers)
      .def("timed_warp_samples", timed_warp_samples)
      .def("__getitem__", metric_at)
      .def("__contains__",
           [](const IAction& self, py::handle name) {
             return py::isinstance<py::str>(name) && self.metric_by_name(from_text(name)) != nullptr;
           })
      .def("__iter__", [](const IAction& self) { return py::iter(to_texts(self.metric_names())); })
      .def("__len__", [](const IAction& self) { return self.metric_names().size(); })
      .def("__str__", [](const IAction& self) { return to_text(self.name()); })
      .def("__repr__", [](const IAction& self) {
        return py::str("<IAction {} {}>").format(raw(self.id()), to_text(self.name()));
      });
}

}  // namespace profdb::python
