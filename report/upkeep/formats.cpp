#include "report/print.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_name.h"
#include "base/text.h"
#include "base/units.h"
#include "report/escape.h"
#include "report/table.h"

namespace profdb::report {
namespace {

std::string size_text(std::uint64_t bytes) { return readable(static_cast<double>(bytes), "byte"); }

std::string status_name(MergedRun::Status status) {
  constexpr const char* kNames[] = {"added", "extended", "present", "removed", "conflict"};
  return kNames[static_cast<int>(status)];
}

void sum_up(Output& out, const MergedDatabase& other) {
  using enum MergedRun::Status;
  const std::string path = other.path.string();
  for (const MergedRun& run : other.runs) {
    if (run.status == Conflict) {
      out.notice(fmt::format(
          "error: {}: left out the run '{}', because a different run here has that name; {} gives it another",
          path, run.name, option_name("prefix")));
    }
    for (const std::string& note : run.notes)
      out.notice(fmt::format("{}: run '{}': {}", path, run.name, note));
  }
  const auto count = [&](MergedRun::Status status) {
    return static_cast<std::size_t>(std::ranges::count(other.runs, status, &MergedRun::status));
  };
  if (other.error.empty() || !other.runs.empty()) {
    out.notice(fmt::format("{}: {} added, {} extended, {} already here", path, count_of(count(Added), "run"),
                           count(Extended), count(Present)));
  }
  if (count(Removed) > 0) {
    out.notice(fmt::format("{}: left out {} that had been removed here; {} undoes a removal", path,
                           count_of(count(Removed), "run"), option_name("restore")));
  }
  if (!other.error.empty()) out.notice("error: " + other.error);
}

}  // namespace

void print(Output& out, const Edit& edit, Format format) {
  if (edit.changes.empty()) out.notice(fmt::format("nothing about the run '{}' has changed", edit.run));
  if (edit.changes.empty() && format == Format::Table) return;
  Table table(out, format, {"run", "field", "before", "after"}, Numbers::Exact);
  for (const Edit::Change& change : edit.changes)
    table.add({edit.run, change.field, cell_of(change.before), cell_of(change.after)});
  table.finish();
}

void print(Output& out, const Removal& removal, Format format) {
  if (format == Format::Table) {
    for (const std::string& name : removal.runs) out.print(for_terminal(name) + '\n');
  } else {
    Table table(out, format, {"run"}, Numbers::Exact);
    for (const std::string& name : removal.runs) table.add({name});
    table.finish();
  }
  const std::string runs = count_of(removal.runs.size(), "run");
  if (removal.dry_run) return out.notice(fmt::format("would {} {}", removal.thin ? "thin" : "remove", runs));
  out.notice(fmt::format("{} {}; the database went from {} to {}", removal.thin ? "thinned" : "removed", runs,
                         size_text(removal.bytes_before), size_text(removal.bytes_after)));
}

void print(Output& out, const Merge& merge, Format format) {
  if (format != Format::Table) {
    Table table(out, format, {"database", "run", "status", "note"}, Numbers::Exact);
    for (const MergedDatabase& other : merge.databases) {
      for (const MergedRun& run : other.runs) {
        table.add({other.path.string(), run.name, status_name(run.status), cell_of(join(run.notes, "; "))});
      }
      if (!other.error.empty()) table.add({other.path.string(), Cell(), std::string("failed"), other.error});
    }
    table.finish();
  }
  for (const MergedDatabase& other : merge.databases) sum_up(out, other);
}

void print(Output& out, const Check& check, Format format) {
  if (check.problems.empty() && is_for_people(format)) return out.print("ok\n");
  Table table(out, format, {"check", "problem"}, Numbers::Exact);
  for (const Check::Problem& problem : check.problems) table.add({problem.check, problem.message});
  if (table.finish() == 0) return;
  out.notice(fmt::format("{} has {}; restore a copy, or ingest its reports into a new database",
                         check.path.string(), count_of(check.problems.size(), "problem")));
}

void print(Output& out, const Backup& backup, Format format) {
  if (format == Format::Table) {
    return out.notice(fmt::format("wrote {} ({})", backup.path.string(), size_text(backup.bytes)));
  }
  Table table(out, format, {"path", "bytes"}, Numbers::Exact);
  table.add({backup.path.string(), static_cast<std::int64_t>(backup.bytes)});
  table.finish();
}

}  // namespace profdb::report
