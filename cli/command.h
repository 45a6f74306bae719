#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace profdb::cli {

/// The exit statuses. `record` passes on that of its program, whatever it is.
enum ExitStatus : int { kDone = 0, kGateFailed = 1, kBadInput = 2, kCannotCompare = 3 };

/// An option ("-p,--param"), a flag (its target is a bool), or a positional argument ("PATH").
/// A vector takes a repeated option, or all remaining arguments.
struct Argument {
  std::string names;
  std::variant<bool*, std::string*, std::vector<std::string>*, std::int64_t*, std::optional<std::int64_t>*,
               double*, std::optional<double>*>
      target;
  std::string help;
  std::string placeholder;  ///< For the value, in help: "NAME".
  bool required = false;
  std::vector<std::string> choices;
};

/// What a command takes, as plain data: parsing, help and completion are all made from it, and only
/// main.cpp compiles the option library.
struct Usage {
  std::string name;  ///< "ingest", or two words for a subcommand: "rules run".
  std::string summary;
  std::vector<Argument> arguments;
  std::vector<std::string> examples;  ///< Whole command lines; at least one.
};

/// A file of commands/ holds one command, and defines `std::unique_ptr<Command> make_FILE_command()`.
class Command {
 public:
  virtual ~Command() = default;

  /// The targets of the arguments are members of the command.
  virtual Usage usage() = 0;
  /// Returns an exit status. A profdb::Error is printed, and exits with kBadInput.
  virtual int run() = 0;
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace profdb::cli
