#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/process.h"

namespace profdb::cli {

/// Runs a program in profdb's place: it has our streams, and gets the signals that others send to us.
/// `variables` are added to its environment. With `wait_all`, processes that it leaves behind are waited for.
/// Afterwards signals stay blocked, so that what the program left can still be stored.
ProcessResult run_in_foreground(std::vector<std::string> command,
                                const std::map<std::string, std::string>& variables, bool wait_all);

/// Whether Ctrl-C, or a signal like it, has come since run_in_foreground() returned, or came before and
/// is now some seconds old.
bool is_asked_to_stop();

/// What a shell gives: the program's own status, 128 and the number of a signal, 127 if the program was not
/// found, or 126 if it could not be started.
int shell_status(const ProcessResult& result);

}  // namespace profdb::cli
