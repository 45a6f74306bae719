#include "profdb/frontend.h"
#include "python/bindings/bindings.h"
#include "rules/python/serve.h"

namespace profdb::python {
namespace {

using namespace py::literals;
using MsgType = IFrontend::MsgType;

std::string text_or_none(py::handle text) { return text.is_none() ? "" : from_text(text); }

/// Like float(), but not of text.
double to_number(py::handle number) {
  const double value = PyFloat_AsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred()) throw py::error_already_set();
  return value;
}

RuleDict from_dict(const py::object& mapping) {
  RuleDict dict;
  for (const auto& [key, value] : py::dict(mapping)) dict[from_text(key)] = to_number(value);
  return dict;
}

py::dict to_dict(const RuleDict& dict) {
  py::dict result;
  for (const auto& [key, value] : dict) result[to_text(key)] = value;
  return result;
}

bool generate_table(IFrontend& frontend, int message_id, py::handle header, py::handle data,
                    py::handle config) {
  const py::tuple plain =
      py::module_::import("profdb._rules.tables").attr("plain_table")(header, data, config);
  IFrontend::Table table{from_text(plain[0]), from_text(plain[1]), from_texts(plain[2])};
  for (const py::handle row : plain[3]) {
    auto& entries = table.rows.emplace_back();
    for (const py::handle entry : row) {
      if (py::isinstance<py::int_>(entry)) {
        entries.emplace_back(entry.cast<std::int64_t>());
      } else if (py::isinstance<py::float_>(entry)) {
        entries.emplace_back(to_number(entry));
      } else {
        entries.emplace_back(from_text(entry));
      }
    }
  }
  return frontend.generate_table(message_id, table);
}

void bind_frontend(py::module_& module) {
  py::class_<IFrontend, std::shared_ptr<IFrontend>> type(module, "IFrontend");
  add_constants(type, "MsgType", {"MSG_NONE", "MSG_OK", "MSG_OPTIMIZATION", "MSG_WARNING", "MSG_ERROR"});
  add_constants(type, "Severity", {"SEVERITY_DEFAULT", "SEVERITY_LOW", "SEVERITY_HIGH"});
  add_constants(type, "SpeedupType", {"UNKNOWN", "LOCAL", "GLOBAL"});
  add_constants(type, "MarkerKind", {"SASS", "SOURCE"});

  type.def(
      "message",
      [](IFrontend& self, int kind, py::handle text, py::handle name) {
        return self.message(MsgType{kind}, from_text(text), text_or_none(name));
      },
      "type"_a, "str"_a, "name"_a = py::none());
  type.def(
      "message",
      [](IFrontend& self, py::handle text, py::handle name) {
        return self.message(from_text(text), text_or_none(name));
      },
      "str"_a, "name"_a = py::none());
  type.def(
      "speedup",
      [](IFrontend& self, int id, int kind, double percent) {
        return self.speedup(id, IFrontend::SpeedupType{kind}, percent);
      },
      "message_id"_a, "type"_a, "estimated_speedup"_a);
  type.def(
      "focus_metric",
      [](IFrontend& self, int id, py::handle name, double value, int severity, py::handle info) {
        return self.focus_metric(id, from_text(name), value, IFrontend::Severity{severity},
                                 text_or_none(info));
      },
      "message_id"_a, "metric_name"_a, "metric_value"_a, "severity"_a, "info"_a);
  type.def(
      "source_marker",
      [](IFrontend& self, py::handle text, std::uint64_t place, int kind, int urgency) {
        self.source_marker(from_text(text), place, IFrontend::MarkerKind{kind}, MsgType{urgency});
      },
      "str"_a, "address_or_line"_a, "kind"_a, "type"_a = 0);
  type.def(
      "source_marker",
      [](IFrontend& self, py::handle text, std::uint64_t place, int kind, py::handle file, int urgency) {
        self.source_marker(from_text(text), place, IFrontend::MarkerKind{kind}, text_or_none(file),
                           MsgType{urgency});
      },
      "str"_a, "address_or_line"_a, "kind"_a, "file_name"_a, "type"_a = 0);
  type.def("generate_table", generate_table, "message_id"_a, "header"_a, "data"_a, "config"_a = py::none());
  type.def(
      "load_chart_from_file",
      [](IFrontend& self, py::handle name) { self.load_chart_from_file(from_text(name)); }, "filename"_a);
  type.def(
      "send_dict_to_children",
      [](IFrontend& self, const py::object& dict) { self.send_dict_to_children(from_dict(dict)); }, "dict"_a);
  type.def(
      "receive_dict_from_parent",
      [](const IFrontend& self, py::handle id) {
        return to_dict(self.receive_dict_from_parent(from_text(id)));
      },
      "parent_id"_a);
}

void bind_controller(py::module_& module) {
  py::class_<IMessageVault, std::shared_ptr<IMessageVault>>(module, "IMessageVault")
      .def(
          "Get", [](const IMessageVault& self, py::handle id) { return to_dict(self.get(from_text(id))); },
          "ruleId"_a)
      .def(
          "Put",
          [](IMessageVault& self, py::handle id, const py::object& dict) {
            self.put(from_text(id), from_dict(dict));
          },
          "ruleId"_a, "message"_a);

  py::class_<IController, std::shared_ptr<IController>>(module, "IController")
      .def("get_message_vault", &IController::get_message_vault)
      .def(
          "propose_rule", [](IController& self, py::handle rule) { self.propose_rule(from_text(rule)); },
          "rule"_a);
}

/// From a profdb._rules.host.Description.
rules::Description from_description(const py::object& found) {
  const auto text = [&](const char* name) { return from_text(found.attr(name)); };
  const auto texts = [&](const char* name) { return from_texts(found.attr(name)); };
  return {.info = {text("identifier"), text("title"), text("description"), text("section"),
                   texts("required_metrics"), texts("parents")},
          .required_rules = texts("required_rules"),
          .helpers = texts("helpers"),
          .is_partial = found.attr("is_partial").cast<bool>(),
          .error = text("error")};
}

void serve_rules(py::handle database, const py::object& host) {
  const rules::Interpreter interpreter{
      .describe =
          [&](const std::string& file) { return from_description(host.attr("describe")(to_text(file))); },
      .apply =
          [&](const std::string& file, const std::shared_ptr<IContext>& context) {
            const py::tuple ending = host.attr("apply")(to_text(file), context);
            return rules::Ending{from_text(ending[0]), from_text(ending[1])};
          },
      .forget_modules = [&] { host.attr("forget_modules")(); }};
  rules::serve(from_text(database), interpreter);
}

}  // namespace

void bind_rules(py::module_& module) {
  bind_frontend(module);
  bind_controller(module);
  module.def("serve_rules", serve_rules);
  module.attr("WORKER_SOCKET") = rules::kWorkerSocket;
}

}  // namespace profdb::python
