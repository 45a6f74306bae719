#pragma once

// The commands that are no verbs of the library, or that Python offers in another form. They print as they
// go.

#include <memory>

#include "cli/terminal.h"
#include "verbs/verb.h"

namespace profdb::cli {

using namespace verbs;  // NOLINT(*-using-namespace): a command is written as a verb is

std::vector<Verb> completion_commands();
std::vector<Verb> export_commands();
std::vector<Verb> query_commands();
std::vector<Verb> rule_commands();
std::vector<Verb> serve_commands();
std::vector<Verb> show_commands();
std::vector<Verb> storing_commands();

/// With --format and --db among its arguments.
struct Command {
  Usage usage;
  Action action;
  std::string format = "table";
  std::filesystem::path database;
};

/// Those and the verbs, by name.
std::vector<std::unique_ptr<Command>> all_commands();

/// Returns its exit status.
int run(Command& command);

}  // namespace profdb::cli
