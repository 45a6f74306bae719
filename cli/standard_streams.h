#pragma once

// Stdout and stderr. While this process has a turn at a database, other hosts must not wait for whoever reads
// its output, such as a pager. What that reader is not ready for then goes to a temporary file, and follows
// later.

#include <string_view>

namespace profdb::cli {

/// Keeps the order between the two streams, for a log that has both.
void write_to(int descriptor, std::string_view text);

/// Waits until all is written. False, with errno set, if any of stdout was lost.
bool finish_printing();

}  // namespace profdb::cli
