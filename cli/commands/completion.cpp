// Shell completion, made from the commands' descriptions of themselves.

#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "sql/named_queries.h"

namespace profdb::cli {
namespace {

/// A `case` arm for each command: the words that may follow it, given the word before the cursor.
constexpr std::string_view kScript = R"(_profdb() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} words= options=
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  [[ $current == -* ]] && words=$options
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _profdb profdb
)";

std::string arm_for(const Usage& usage) {
  std::vector<std::string> options = {"--help"};
  std::string choices;
  std::vector<std::string> words;
  for (const Argument& argument : usage.arguments) {
    const std::string name(split(argument.names, ',').back());
    if (!name.starts_with("--")) {
      words = argument.choices;
      continue;
    }
    options.push_back(name);
    if (!std::holds_alternative<bool*>(argument.target)) {
      choices += fmt::format(" {}) words='{}' ;;", name, join(argument.choices, " "));
    }
  }
  if (usage.name == "query") {
    for (const sql::NamedQuery& query : sql::named_queries()) words.push_back(query.name);
  }
  return fmt::format("    '{} '*)\n      options='{}'\n      case $previous in{} *) words='{}' ;; esac ;;\n",
                     usage.name, join(options, " "), choices, join(words, " "));
}

std::string bash_script() {
  std::string arms;
  std::map<std::string, std::string> next_words;  // after nothing, and after a group such as "rules"
  for (const auto& command : all_commands()) {
    const Usage& usage = command->usage;
    arms += arm_for(usage);
    const std::vector<std::string_view> words = split(usage.name, ' ');
    if (words.size() == 1 || !next_words.contains(std::string(words[0])))
      next_words[""].append(words[0]).append(" ");
    if (words.size() > 1) next_words[std::string(words[0])].append(words[1]).append(" ");
  }
  for (const auto& [group, words] : next_words) {
    arms += fmt::format("    '{} ') words='{}' options='--help{}' ;;\n", group, trim(words),
                        group.empty() ? " --version" : "");
  }
  return fmt::format(kScript, arms);
}

Action completion_command(Usage& usage) {
  usage.describe("completion", "Print a script that makes a shell complete profdb's commands and options.",
                 {"source <(profdb completion bash)"});
  auto& shell = usage.require("SHELL", "The shell.");
  usage.arguments.back().choices = {"bash", "zsh"};
  usage.formats.clear();
  usage.takes_database = false;
  return [&](Caller& /*caller*/) {
    if (shell == "zsh") print("autoload -U +X compinit bashcompinit && compinit && bashcompinit\n");
    print(bash_script());
    return Outcome();
  };
}

}  // namespace

std::vector<Verb> completion_commands() { return {completion_command}; }

}  // namespace profdb::cli
