#include "cli/gated_program.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/process.h"

namespace profdb::cli {
namespace {

std::vector<std::string> with_output(std::vector<std::string> command, const std::string& output) {
  for (std::string& word : command) {
    for (std::size_t at = 0; (at = word.find("{}", at)) != std::string::npos; at += output.size()) {
      word.replace(at, 2, output);
    }
  }
  return command;
}

}  // namespace

Profile profile_with(std::vector<std::string> command) {
  return [command = std::move(command)](const std::filesystem::path& output) {
    const ProcessResult ending = run_attached(with_output(command, output.string()),
                                              {.descriptors = {{STDERR_FILENO, STDOUT_FILENO}}});
    return ending.succeeded()
               ? ""
               : fmt::format("'{}' {}", std::filesystem::path(command.front()).filename().string(),
                             ending.describe());
  };
}

}  // namespace profdb::cli
