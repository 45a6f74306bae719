#include "cli/commands.h"

#include <algorithm>
#include <cstdlib>

#include "cli/gated_program.h"

namespace profdb::cli {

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
  const char* from_environment = std::getenv("PROFDB_DB");
  if (command.database.empty())
    command.database =
        from_environment != nullptr && *from_environment != '\0' ? from_environment : "profdb.sqlite";
  Caller caller{
      .path = command.database,
      .format = command.format,
      .open_as = [&](Database::Access access) { return Database::open(command.database, access); },
      .progress =
          [](const char* label) {
            return [bar = std::make_shared<ProgressBar>(label)](double done) { bar->update(done); };
          },
      .notice = notice,
      .profile = [](const char* /*argument*/,
                    const Texts& words) { return words.empty() ? Profile() : profile_with(words); }};
  const Outcome outcome = command.action(caller);
  if (outcome.print) outcome.print(terminal(), command.format);
  return outcome.status;
}

}  // namespace profdb::cli
