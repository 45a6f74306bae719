#include "cli/options.h"

#include <cstdlib>

#include "base/fail.h"
#include "base/time.h"

namespace profdb::cli {

Argument DatabaseOption::argument() {
  return {"--db", &path_, "The database; by default $PROFDB_DB, else profdb.sqlite.", "PATH"};
}

std::filesystem::path DatabaseOption::path() const {
  if (!path_.empty()) return path_;
  const char* from_environment = std::getenv("PROFDB_DB");
  return from_environment != nullptr && *from_environment != '\0' ? from_environment : "profdb.sqlite";
}

Argument FormatOption::argument(const std::vector<std::string>& more) {
  Argument argument{"--format", &name_, "How to print the result.", "FORMAT"};
  argument.choices = {"table", "csv", "json", "markdown"};
  argument.choices.insert(argument.choices.end(), more.begin(), more.end());
  return argument;
}

Format FormatOption::format() const {
  if (name_ == "csv") return Format::Csv;
  if (name_ == "json") return Format::Json;
  return name_ == "markdown" ? Format::Markdown : Format::Table;
}

void NewRunOptions::add_to(Usage& usage) {
  usage.arguments.insert(
      usage.arguments.end(),
      {{"--run", &options_.name, "The run to create or join.", "NAME"},
       {"--commit", &options_.commit, "The commit that was measured.", "ID"},
       {"--branch", &options_.branch, "Its branch.", "NAME"},
       {"--time", &options_.time, "The run's place in history, in ISO 8601; by default when it was measured.",
        "TIME"},
       {"--tag", &tags_, "A tag for the run; may be repeated.", "KEY=VALUE"}});
}

RunOptions NewRunOptions::get() const {
  RunOptions options = options_;
  options.tags = parse_pairs(tags_, "--tag");
  if (!options.time.empty()) options.time = format_time(parse_time(options.time));
  return options;
}

std::map<std::string, std::string> parse_pairs(const std::vector<std::string>& pairs,
                                               std::string_view option) {
  std::map<std::string, std::string> parsed;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      fail(ErrorKind::InvalidArgument, "{} takes KEY=VALUE, not '{}'", option, pair);
    }
    if (!parsed.emplace(pair.substr(0, equals), pair.substr(equals + 1)).second) {
      fail(ErrorKind::InvalidArgument, "{} gives '{}' twice", option, pair.substr(0, equals));
    }
  }
  return parsed;
}

}  // namespace profdb::cli
