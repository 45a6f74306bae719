#include "cli/commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/process.h"
#include "base/text.h"
#include "gpu/counter_permission.h"

namespace profdb::cli {
namespace {

/// A signal that stops profdb ends the command too, and nothing that it leaves is stored: a profiler that is
/// stopped may exit 0 with half a report.
Profile profile_with(const char* /*argument*/, const Texts& command) {
  if (command.empty()) return {};
  return [command](const std::filesystem::path& output) {
    Texts words = command;
    for (std::string& word : words) word = replace_all(word, "{}", output.string());
    const ProcessResult ending = run_relayed(words);
    const std::string program = std::filesystem::path(command.front()).filename();
    const std::string cause =
        gpu::lacks_counter_permission(ending.output) ? fmt::format(": {}", gpu::kWithoutCounters) : "";
    return ending.succeeded() && cause.empty() ? ""
                                               : fmt::format("'{}' {}{}", program, ending.describe(), cause);
  };
}

}  // namespace

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto& group : {all_verbs(), completion_commands(), export_commands(), query_commands(),
                            rule_commands(), serve_commands(), show_commands(), storing_commands()}) {
    for (const Verb verb : group) {
      Command& command = *commands.emplace_back(std::make_unique<Command>());
      Usage& usage = command.usage;
      command.action = verb(usage);
      if (!usage.formats.empty())
        usage.add("--format", &command.format, "How to print the result.").choices = usage.formats;
      if (usage.takes_database)
        usage.add("--db", &command.database, "The database; by default $PROFDB_DB, else profdb.sqlite.",
                  "PATH");
    }
  }
  std::ranges::sort(commands, {}, [](const auto& command) { return command->usage.name; });
  return commands;
}

int run(Command& command) {
  if (command.database.empty()) command.database = environment_variable("PROFDB_DB");
  if (command.database.empty()) command.database = "profdb.sqlite";
  Caller caller{.path = command.database,
                .format = command.format,
                .open_as = [&](Database::Access access) { return Database::open(command.database, access); },
                .progress =
                    [](const char* label) {
                      return [bar = std::make_shared<ProgressBar>(label)](double done) { bar->update(done); };
                    },
                .notice = notice,
                .profile = profile_with};
  const Outcome outcome = command.action(caller);
  if (outcome.print) outcome.print(terminal(), command.format);
  return outcome.status;
}

}  // namespace profdb::cli
