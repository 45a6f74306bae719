#pragma once

// Names come from other people's programs. These keep them text wherever they are shown.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace profdb::report {

/// On one line, with control codes and bytes that are not UTF-8 spelt out: "\x1b".
std::string for_terminal(std::string_view text);

/// Like for_terminal(), with everything that Markdown or HTML would act on escaped.
std::string for_markdown(std::string_view text);

/// Quoted where CSV needs it, and behind an apostrophe where a spreadsheet would take it for a formula.
std::string for_csv(std::string_view text);

/// The terminal columns that the result of for_terminal() takes.
std::size_t display_width(std::string_view text);

/// Breaks such text at spaces, into lines of at most `width` columns where its words allow.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

/// At most `most` characters, with an ellipsis for the middle of longer text.
std::string shorten(std::string_view text, std::size_t most);

}  // namespace profdb::report
