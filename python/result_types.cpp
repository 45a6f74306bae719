// For the build: writes the types of the results, as `profdb_result_types PYTHON_FILE TYPESCRIPT_FILE`.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "report/results/results.h"

namespace profdb::report {
namespace {

constexpr std::string_view kNotice = "The build writes this file from report/results/.";

/// A whole result is not a dataclass: its fields are read from its JSON when they are asked for.
std::string in_python(RecordType type, bool is_whole_result) {
  std::ranges::stable_partition(type.fields, std::not_fn(&RecordType::Field::may_be_absent));
  std::string text =
      fmt::format("\n\n{}class {}:\n", is_whole_result ? "" : "@dataclass(frozen=True)\n", type.name);
  for (const auto& [name, of, may_be_absent] : type.fields) {
    const bool needs_none = may_be_absent && !of.python.ends_with("None");
    text += fmt::format("    {}: {}{}{}\n", name, of.python, needs_none ? " | None" : "",
                        may_be_absent && !is_whole_result ? " = None" : "");
  }
  return text;
}

std::string in_typescript(const RecordType& type) {
  std::string text = fmt::format("\nexport interface {} {{\n", type.name);
  for (const auto& [name, of, may_be_absent] : type.fields)
    text += fmt::format("  {}{}: {};\n", name, may_be_absent ? "?" : "", of.typescript);
  return text + "}\n";
}

template <class... Results>
std::set<std::string> add(RecordTypes& types) {
  return {Fields::type_of<Results>(types).python...};
}

}  // namespace
}  // namespace profdb::report

int main(int argc, char** argv) {
  using namespace profdb;
  using namespace report;
  if (argc != 3) return 2;
  RecordTypes types;
  const std::set<std::string> whole =
      add<Comparison, GateResult, History, Diff, Timeline, Tuning, ExportedReport>(types);
  add<Subject, FindingRow, RooflineRow, OperatorTime, RuleTally>(types);
  std::ofstream python(argv[1]);
  std::ofstream typescript(argv[2]);
  python << "\"\"\"" << kNotice << "\"\"\"\n\nfrom dataclasses import dataclass\n";
  typescript << "// " << kNotice << '\n';
  for (const RecordType& type : types) {
    python << in_python(type, whole.contains(type.name));
    typescript << in_typescript(type);
  }
  return python.flush() && typescript.flush() ? 0 : 1;
}
