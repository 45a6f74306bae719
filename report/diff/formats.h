#pragma once

#include "profdb/diff.h"
#include "report/output.h"

namespace profdb::report {

/// Format::Table or Format::Markdown.
void print_diff_for_people(Output& out, const Diff& diff, Format format);

enum class CodeView { Source, Sass };
/// Format::Table or Format::Markdown.
void print_alignment(Output& out, const Alignment& alignment, CodeView view, Format format);

}  // namespace profdb::report
