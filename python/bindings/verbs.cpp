// Calls the verbs of verbs/ with keyword arguments. python/profdb/_verbs has their signatures and
// documentation.

#include <pybind11/stl.h>

#include "base/text.h"
#include "python/bindings/interrupts.h"
#include "verbs/verb.h"

namespace profdb::python {
namespace {

void take(py::handle value, std::string& target) { target = from_text(value); }

void take(py::handle value, std::filesystem::path& target) {
  target = from_text(py::module_::import("os").attr("fsdecode")(value));
}

/// A lone string is a list of one.
void take(py::handle value, verbs::Texts& target) {
  target = py::isinstance<py::str>(value) ? std::vector{from_text(value)} : from_texts(value);
}

void take(py::handle value, verbs::Pairs& target) {
  for (const auto& [key, text] : py::dict(py::reinterpret_borrow<py::object>(value)))
    target[from_text(key)] = from_text(text);
}

void take(py::handle value, std::optional<ActionId>& target) {
  target = ActionId{value.cast<std::int64_t>()};
}

template <class Number>
void take(py::handle value, Number& target) {
  target = value.cast<Number>();
}

/// "--fail-on" is "fail_on", and "KERNEL" is "kernel".
std::string keyword_of(const verbs::Argument& argument) {
  const std::string_view name = split(argument.names, ',').back();
  std::string keyword = to_lower(name.substr(name.find_first_not_of('-')));
  std::ranges::replace(keyword, '-', '_');
  return keyword;
}

void check_for_interrupt(double /*share_done*/) {
  const py::gil_scoped_acquire locked;
  if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// An argument that is None keeps its default. `profiles` has the functions that a gate calls. With `is_own`,
/// no other thread has this connection, so they may run meanwhile.
verbs::Outcome call_verb(const Database& database, const std::string& name, const py::dict& arguments,
                         const py::dict& profiles, bool is_own) {
  for (const verbs::Verb verb : verbs::all_verbs()) {
    verbs::Usage usage;
    const verbs::Action action = verb(usage);
    if (usage.name != name) continue;
    for (const auto& [keyword, value] : arguments) {
      const auto argument = std::ranges::find(usage.arguments, from_text(keyword), keyword_of);
      if (argument == usage.arguments.end())
        throw py::type_error(name + " has no argument " + from_text(keyword));
      try {
        if (!value.is_none())
          std::visit([given = value](auto* target) { take(given, *target); }, argument->target);
      } catch (const py::cast_error&) {
        throw py::type_error(from_text(keyword) + " is not the kind of number that it should be");
      }
    }
    verbs::Caller caller{.path = db::connection_of(database).path(),
                         .open_as = [&](Database::Access /*access*/) { return database; },
                         .progress = [](const char* /*label*/) { return check_for_interrupt; },
                         .profile = [&](const char* argument, const verbs::Texts& /*command*/) -> Profile {
                           if (!profiles.contains(argument)) return {};
                           return [&, argument](const auto& output) {
                             return from_text(profiles[argument](to_text(output.string())));
                           };
                         }};
    verbs::Outcome outcome = with_interrupts(database, [&] {
      std::optional<py::gil_scoped_release> unlocked;
      if (is_own) unlocked.emplace();
      return action(caller);
    });
    check_for_interrupt(1);  // to `merge` and `check`, Ctrl-C was only a problem with a file
    return outcome;
  }
  throw py::value_error("there is no verb " + name);
}

report::TextOutput printed(const verbs::Outcome& outcome, const std::string& format) {
  report::TextOutput out;
  outcome.print(out, format);
  return out;
}

verbs::Outcome write_ncu_report(const Database& database, py::handle output, py::handle runs,
                                const std::vector<std::int64_t>& reports,
                                const std::vector<std::int64_t>& actions, py::handle kernel) {
  ExportReportOptions options{.runs = from_texts(runs), .kernel = from_text(kernel)};
  for (const std::int64_t id : reports) options.reports.push_back(ReportId{id});
  for (const std::int64_t id : actions) options.actions.push_back(ActionId{id});
  return verbs::outcome_of(
      with_interrupts(database, [&] { return export_report(database, from_text(output), options); }));
}

}  // namespace

void bind_verbs(py::module_& module) {
  py::class_<verbs::Outcome>(module, "Outcome")
      .def_readonly("status", &verbs::Outcome::status)
      .def("text",
           [](const verbs::Outcome& self, const std::string& format) {
             const report::TextOutput out = printed(self, format);
             return to_text(format == "table" || format == "markdown"
                                ? report::text_of(out, verbs::format_named(format))
                                : out.text);
           })
      .def("notes", [](const verbs::Outcome& self) { return to_texts(printed(self, "csv").notices); });
  module.def("call", &call_verb);
  module.def("export_report", &write_ncu_report);
  module.def("export_trace", [](const Database& database, py::handle output, py::handle run) {
    return with_interrupts(database,
                           [&] { return export_trace(database, from_text(output), from_text(run)); });
  });
}

}  // namespace profdb::python
