#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/diagnostics.h"
#include "ingest/printed/lines.h"

namespace profdb::ingest {

/// Whether a line is one of the profiler's own: ==PROF==, ==WARNING== or ==ERROR==.
bool is_profiler_message(std::string_view line);

/// One pass over a printed file: its lines, and what is wrong with them.
class Pass {
 public:
  Pass(std::istream& input, bool allow_cut) : lines(input), allow_cut_(allow_cut) {}

  /// Whether the line has one of the profiler's messages, whose warnings and errors become diagnostics. A
  /// program's last words may lack a line end, and so stand in front of it.
  bool take_message(std::string_view line);
  bool has_messages() const { return !errors_.empty() || !last_warning_.empty(); }
  /// The cause of a refusal, with the profiler's first errors, or else its last warning, quoted after it.
  std::string with_messages(std::string cause) const;

  /// Notes that the file breaks off, or throws unless that is allowed. `kept` is what that would keep.
  void cut_short(std::string_view where, std::size_t line, std::string_view kept = "launches");
  bool was_cut() const { return was_cut_; }

  LineReader lines;
  Diagnostics diagnostics;

 private:
  bool allow_cut_;
  bool was_cut_ = false;
  std::vector<std::string> errors_;
  std::string last_warning_;
};

}  // namespace profdb::ingest
