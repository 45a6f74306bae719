#pragma once

// A verb is a command that is also a method in Python. It is one function, which names its arguments and
// returns what to do with them:
//
//   Action roofline_verb(Usage& usage) {
//     usage.describe("roofline", "Show each launch's ...", {"profdb roofline"});
//     auto& options = usage.keep<RooflineOptions>();
//     usage.add("--run", &options.run, "A name, an id or 'latest'.", "RUN");
//     return [&](Caller& caller) { return outcome_of(roofline(caller.open(), options)); };
//   }
//
// The command line, its help, its completion and Python's keyword arguments are all made from that.

#include <any>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "report/print.h"

namespace profdb::verbs {

/// The exit statuses. `record` passes on that of its program, whatever it is.
enum ExitStatus : int { kDone = 0, kGateFailed = 1, kBadInput = 2, kCannotCompare = 3 };

using Texts = std::vector<std::string>;
using Pairs = std::map<std::string, std::string>;

/// An option ("-p,--param"), a flag (its target is a bool), or a positional argument ("PATH"). Texts take a
/// repeated option or all remaining arguments, and Pairs a repeated KEY=VALUE.
struct Argument {
  using Target = std::variant<bool*, std::string*, std::filesystem::path*, Texts*, Pairs*, std::int64_t*,
                              std::optional<std::int64_t>*, std::optional<ActionId>*, double*>;

  std::string names;
  Target target;
  std::string help;
  std::string placeholder;  ///< For the value, in help: "NAME".
  bool required = false;
  Texts choices;
};

struct Usage {
  std::string name;  ///< "ingest", or two words for a subcommand: "rules run".
  std::string summary;
  Texts examples;  ///< Whole command lines; at least one.
  std::vector<Argument> arguments;
  Texts formats = {"table", "csv", "json", "markdown"};  ///< For --format; empty if it has none of that kind.
  bool takes_database = true;
  std::deque<std::any> kept;

  void describe(std::string own_name, std::string own_summary, Texts own_examples) {
    std::tie(name, summary, examples) = std::tie(own_name, own_summary, own_examples);
  }

  /// A target for arguments, which lives as long as this does.
  template <class T>
  T& keep() {
    return kept.emplace_back().emplace<T>();
  }

  Argument& add(std::string names, Argument::Target target, std::string help, std::string placeholder = "") {
    return arguments.emplace_back(
        Argument{std::move(names), target, std::move(help), std::move(placeholder)});
  }

  /// A positional argument that must be given.
  template <class T = std::string>
  T& require(std::string names, std::string help) {
    T& target = keep<T>();
    add(std::move(names), &target, std::move(help)).required = true;
    return target;
  }
};

/// What differs between the command line and Python.
struct Caller {
  std::filesystem::path path;
  std::string format;  ///< Empty in Python, where it is chosen later.
  std::function<Database(Database::Access)> open_as;
  /// Calls of the result show progress under this label, and may throw to stop the work.
  std::function<std::function<void(double)>(const char* label)> progress;
  /// For what cannot wait for the result. It is null in Python.
  std::function<void(std::string_view)> notice;
  /// How `gate` and `tune` measure a build, given the words of the argument of this name. Null if it is not
  /// given.
  std::function<Profile(const char* argument, const Texts& command)> profile;

  Database open(Database::Access access = Database::Access::Read) const { return open_as(access); }
};

/// What a verb found, which can be printed later in any of its formats.
struct Outcome {
  int status = kDone;
  std::function<void(report::Output&, std::string_view format)> print;  ///< Null for nothing.
};

using Action = std::function<Outcome(Caller&)>;
using Verb = Action (*)(Usage&);

/// Format::Table for a name that only one verb has, such as "sarif".
Format format_named(std::string_view name);

template <class Result, class... More>
Outcome outcome_of(Result result, int status = kDone, More... more) {
  return {status, [=, kept = std::move(result)](report::Output& out, std::string_view format) {
            report::print(out, kept, format_named(format), more...);
          }};
}

/// Each file of this folder lists its own.
std::vector<Verb> all_verbs();
std::vector<Verb> comparing_verbs();
std::vector<Verb> launch_verbs();
std::vector<Verb> listing_verbs();
std::vector<Verb> rule_verbs();
std::vector<Verb> upkeep_verbs();
Action tune_verb(Usage& usage);

// Arguments that several verbs and commands share.

void add_nvtx_filters(Usage& usage, Texts& includes, Texts& excludes);
void add_aliases(Usage& usage, std::filesystem::path& config, Pairs& aliases);
void add_matching(Usage& usage, MatchOptions& options);
void add_device(Usage& usage, std::string& device);
void add_comparing(Usage& usage, CompareOptions& options);
void add_rule_choice(Usage& usage, RuleChoice& choice);
void add_run_filter(Usage& usage, RunFilter& filter);

}  // namespace profdb::verbs
