#pragma once

// How every command ends on SIGINT, SIGTERM, SIGHUP and SIGPIPE.
//
// Every write is a transaction, so the work can be dropped at any moment. The signal's handler therefore
// replaces the process with a new start of the program, which tidies up what base/leftovers.h has listed, and
// then ends by that signal. That stops all threads and frees all locks, whatever they were doing or waiting
// for. A flag, instead, would have to be polled by every loop and every blocking call.

#include <csignal>
#include <initializer_list>
#include <span>

namespace profdb::cli {

sigset_t signal_set(std::initializer_list<int> signals);

/// Signals that the caller ignores, as under nohup, stay ignored.
void catch_stop_signals();

/// What the new start does with its arguments. Returns an exit status only where the signal cannot end the
/// process, as for the first one of a container.
int tidy_up_and_end(std::span<char* const> leftovers);

}  // namespace profdb::cli
