#pragma once

#include <cstdint>
#include <string>

#include "analysis/launch/code.h"
#include "profdb/format.h"
#include "report/output.h"

namespace profdb::report {

/// Each prints a table, and the listing's notes as notices.
void print_source_lines(Output& out, const analysis::Listing& listing, Format format);
void print_instructions(Output& out, const analysis::Listing& listing, Format format);

/// Its text, with the target of a branch as an offset.
std::string readable_sass(const CodeLine& instruction);

/// "0x01a0", as disassemblers number a function's instructions.
std::string readable_offset(std::int64_t offset);

}  // namespace profdb::report
