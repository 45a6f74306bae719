// Parses the command line from the commands' descriptions of themselves, and runs the one that it names.

#include <fmt/format.h>
#include <malloc.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/fail.h"
#include "base/leftovers.h"
#include "base/option_name.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/standard_streams.h"
#include "cli/stop_signals.h"
#include "cli/terminal.h"
#include "db/store/connection.h"
#include "profdb/notices.h"
#include "profdb/version.h"

namespace profdb::cli {
namespace {

/// CLI11 would split "[A,B]" into two values and drop the brackets, but "[A]" is an NVTX filter, and what
/// follows `record --` is not ours to change. A NUL, which no real argument has, hides the closing bracket
/// from it.
std::vector<std::string> guarded_in_reverse(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    if (words.emplace_back(argv[i]).ends_with(']')) words.back() += '\0';
  }
  return words;
}

std::string unguarded(std::string word) {
  if (word.ends_with('\0')) word.pop_back();
  return word;
}

/// An unset shell variable must not turn `rm --older-than "$AGE"` into no condition at all. A CI job may well
/// have no branch or commit to name, though, and an NVTX filter has its own message.
void refuse_empty_value(CLI::Option& option, std::string_view command) {
  const std::string name = option.get_name();
  const bool describes_new_run =
      (command == "ingest" || command == "record") && (name == "--branch" || name == "--commit");
  if (option.get_positional() || describes_new_run || name.starts_with("--nvtx")) return;
  option.check([](const std::string& value) { return std::string(value.empty() ? "needs a value" : ""); });
}

/// The values of a repeated KEY=VALUE option.
Pairs parse_pairs(const Texts& pairs, std::string_view option) {
  Pairs parsed;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos)
      fail(ErrorKind::InvalidArgument, "{} takes KEY=VALUE, not '{}'", option, pair);
    if (!parsed.emplace(pair.substr(0, equals), pair.substr(equals + 1)).second)
      fail(ErrorKind::InvalidArgument, "{} gives '{}' twice", option, pair.substr(0, equals));
  }
  return parsed;
}

void add_argument(CLI::App& app, const Argument& argument) {
  CLI::Option* option = std::visit(
      [&]<class Target>(Target* target) {
        if constexpr (std::is_same_v<Target, bool>) {
          return app.add_flag(argument.names, *target, argument.help);
        } else if constexpr (std::is_same_v<Target, Pairs>) {
          const auto take = [target, &argument](const Texts& pairs) {
            *target = parse_pairs(pairs, split(argument.names, ',').front());
          };
          return app.add_option_function<Texts>(argument.names, take, argument.help);
        } else if constexpr (std::is_same_v<Target, std::filesystem::path>) {
          return app.add_option_function<std::string>(
              argument.names, [target](const auto& text) { *target = text; }, argument.help);
        } else if constexpr (std::is_same_v<Target, std::optional<ActionId>>) {
          return app.add_option_function<std::int64_t>(
              argument.names, [target](auto id) { *target = ActionId{id}; }, argument.help);
        } else {
          return app.add_option(argument.names, *target, argument.help);
        }
      },
      argument.target);
  option->required(argument.required)->transform(unguarded);
  if (!option->get_positional()) option->allow_extra_args(false);  // --tag A=1 PATH: one value, then a path
  refuse_empty_value(*option, app.get_name());
  if (!argument.choices.empty()) option->check(CLI::IsMember(argument.choices));
  const std::string value = argument.choices.empty() ? argument.placeholder : join(argument.choices, "|");
  // A blank stands for no text, which CLI11 would replace with its own.
  option->option_text(value.empty() ? " " : value);
}

/// "rules run" is the subcommand "run" of the group "rules".
CLI::App* add_command(CLI::App& program, const Usage& usage) {
  CLI::App* parent = &program;
  const std::vector<std::string_view> words = split(usage.name, ' ');
  if (words.size() > 1) {
    const std::string group(words.front());
    const auto existing = program.get_subcommands([&](CLI::App* app) { return app->get_name() == group; });
    parent = existing.empty() ? program.add_subcommand(group)->require_subcommand(1) : existing.front();
    parent->description(parent->get_description() + (existing.empty() ? "Commands: " : ", ") + usage.name);
    parent->footer("Example:\n  " + usage.examples.front());
  }
  CLI::App* app = parent->add_subcommand(std::string(words.back()), usage.summary);
  for (const Argument& argument : usage.arguments) add_argument(*app, argument);
  app->footer(fmt::format("{}:\n  {}", usage.examples.size() > 1 ? "Examples" : "Example",
                          join(usage.examples, "\n  ")));
  return app;
}

int report_bad_usage(CLI::App& program, const CLI::ParseError& error) {
  std::string path = "profdb";
  const CLI::App* app = &program;
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    path += " " + app->get_name();
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app->get_subcommands({})) names.push_back(command->get_name());
  const std::vector<std::string> unknown = app->remaining();
  if (names.empty()) {
    print_error(error.what());
  } else if (unknown.empty() || unknown.front().starts_with('-')) {
    print_error(fmt::format("a command must come first: {}", join(names, ", ")));
  } else {
    const auto similar = closest(unknown.front(), names, 1);
    print_error(fmt::format("'{}' is not a command{}", unknown.front(),
                            similar.empty() ? "" : fmt::format("; did you mean '{}'?", similar.front())));
  }
  notice(fmt::format("See `{} --help`.", path));
  return kBadInput;
}

int parse_and_run(int argc, char** argv) {
  CLI::App program("A profiling database for Nsight Compute reports.", "profdb");
  program.set_version_flag("--version", fmt::format("profdb {}", version()));
  program.require_subcommand(1);
  program.get_formatter()->column_width(26);
#if CLI11_VERSION_MAJOR > 2 || CLI11_VERSION_MINOR >= 6
  program.get_formatter()->enable_footer_formatting(false);  // or it would break long examples
#endif
  program.footer("Example:\n  profdb ingest reports/ && profdb query slowest-kernels");

  const std::vector<std::unique_ptr<Command>> commands = all_commands();
  std::vector<CLI::App*> apps;
  for (const auto& command : commands) apps.push_back(add_command(program, command->usage));
  try {
    program.parse(guarded_in_reverse(argc, argv));
  } catch (const CLI::Success& help_or_version) {
    return program.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return report_bad_usage(program, error);
  }
  const auto chosen = std::find_if(apps.begin(), apps.end(), [](CLI::App* app) { return app->parsed(); });
  return run(*commands.at(chosen - apps.begin()));
}

/// ("rank_pattern", "x") is "--rank-pattern x".
std::string as_flag(std::string_view name, std::string_view value) {
  std::string flag = fmt::format("--{}", name);
  std::ranges::replace(flag, '_', '-');
  return value.empty() ? flag : fmt::format("{} {}", flag, value);
}

void set_up_signals() {
  catch_stop_signals();
  // A limit on file size should be an error like a full disk. Unlike SIG_IGN, a handler is not passed on to
  // child programs.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  std::signal(SIGCHLD, SIG_DFL);  // If our caller ignores it, exit statuses are thrown away.
}

/// Ingest goes through many buffers of a few megabytes. By default glibc gives each back to the system, and
/// the next one starts with page faults.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
#endif
}

}  // namespace
}  // namespace profdb::cli

int main(int argc, char** argv) {
  using namespace profdb::cli;
  if (std::string_view(argv[0]) == profdb::kTidyingProgram) return tidy_up_and_end({argv + 1, argv + argc});
  set_up_signals();
  keep_freed_memory();
  profdb::set_notice_handler(notice);
  profdb::set_option_spelling(as_flag);
  profdb::db::stop_counting_allocations();
  int status = kBadInput;
  try {
    status = parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  if (finish_printing()) return status;
  print_error(fmt::format("cannot write the result: {}", std::strerror(errno)));
  return kBadInput;
}
