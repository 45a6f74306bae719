#include "profdb/gate.h"
#include "profdb/history.h"
#include "profdb/report_page.h"
#include "python/bindings/verbs/match_options.h"

namespace profdb::python {
namespace {

Printable with_junit(Printable result, const Comparison& comparison) {
  result.others["junit"] = [comparison] { return to_junit(comparison); };
  return result;
}

Printable call_compare(const Database& database, const Arguments& arguments) {
  const Comparison comparison = compare(database, arguments.get<std::string>("baseline"),
                                        arguments.get<std::string>("candidate"), compare_options(arguments));
  return with_junit(printable(comparison), comparison);
}

Profile profile_with(py::object function) {
  return [function = std::move(function)](const std::filesystem::path& output) {
    return from_text(function(to_text(output.string())));
  };
}

Printable call_gate(const Database& database, const Arguments& arguments) {
  GateOptions options{.comparing = compare_options(arguments)};
  arguments.read("baseline", options.baseline);
  arguments.read("commit", options.commit);
  arguments.read("branch", options.branch);
  arguments.read("tags", options.tags);
  arguments.read("max_runs", options.max_runs);
  arguments.read("keep", options.keep);
  arguments.read("markdown", options.markdown);
  arguments.read("junit", options.junit);
  arguments.read("html", options.html);
  py::object against;
  arguments.read("against", against);
  if (against) options.against = profile_with(against);
  const GateResult result = gate(database, profile_with(arguments.get<py::object>("profile")), options);
  return with_junit(printable(result), result.comparison);
}

Printable call_history(const Database& database, const Arguments& arguments) {
  HistoryOptions options{.matching = match_options(arguments)};
  arguments.read("kernel", options.kernel);
  arguments.read("metric", options.metric);
  arguments.read("branch", options.branch);
  arguments.read("last", options.last);
  return {[found = history(database, options), points = arguments.get<bool>("points")](Format format) {
    return to_string(found, format, points);
  }};
}

/// The page is the result, so there is nothing to print.
Printable call_write_report(const Database& database, const Arguments& arguments) {
  PageOptions options{.comparing = compare_options(arguments)};
  arguments.read("baseline", options.baseline);
  arguments.read("candidate", options.candidate);
  arguments.read("branch", options.branch);
  arguments.read("last", options.last);
  arguments.read("run", options.run);
  arguments.read("title", options.title);
  write_report(database, arguments.get<std::filesystem::path>("output"), options);
  return {[](Format /*format*/) { return std::string(); }};
}

const VerbRegistration kCompare("compare", call_compare);
const VerbRegistration kGate("gate", call_gate);
const VerbRegistration kHistory("history", call_history);
const VerbRegistration kWriteReport("write_report", call_write_report);

}  // namespace
}  // namespace profdb::python
