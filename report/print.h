#pragma once

// Each result as its command prints it. Its notes become notices.

#include "profdb/diff.h"
#include "profdb/export_report.h"
#include "profdb/findings.h"
#include "profdb/gate.h"
#include "profdb/history.h"
#include "profdb/operators.h"
#include "profdb/roofline.h"
#include "profdb/run_rules.h"
#include "profdb/timeline.h"
#include "profdb/tune.h"
#include "profdb/upkeep.h"
#include "report/output.h"

namespace profdb::report {

void print(Output& out, const Comparison& comparison, Format format);
void print(Output& out, const GateResult& result, Format format);
void print(Output& out, const History& history, Format format, bool points = false);
void print(Output& out, const Diff& diff, Format format);
void print(Output& out, const Findings& found, Format format, bool verbose = false);
void print(Output& out, const RuleRun& run, Format format);
void print(Output& out, const Roofline& roofline, Format format);
void print(Output& out, const Timeline& result, Format format);
void print(Output& out, const Operators& result, Format format);
void print(Output& out, const Tuning& tuning, Format format);
void print(Output& out, const ExportedReport& exported, Format format);
void print(Output& out, const Edit& edit, Format format);
void print(Output& out, const Removal& removal, Format format);
void print(Output& out, const Merge& merge, Format format);
void print(Output& out, const Check& check, Format format);
void print(Output& out, const Backup& backup, Format format);

inline bool is_for_people(Format format) { return format == Format::Table || format == Format::Markdown; }

/// What was printed; for people, followed by the notices.
std::string text_of(const TextOutput& printed, Format format);

/// Why a GPU was idle: "synchronised in cudaMemcpy".
std::string cause_text(const std::string& cause, const std::string& call);

}  // namespace profdb::report
