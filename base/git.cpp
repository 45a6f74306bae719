#include "base/git.h"

#include "base/process.h"
#include "base/text.h"

namespace profdb {

std::optional<std::string> git(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "git");
  const ProcessResult result = run_process(std::move(arguments));
  return result.succeeded() ? std::optional<std::string>(trim(result.output)) : std::nullopt;
}

bool git_has_commit(const std::string& commit) {
  return git({"rev-parse", "--verify", "--quiet", "--end-of-options", commit + "^{commit}"}).has_value();
}

bool git_is_shallow() { return git({"rev-parse", "--is-shallow-repository"}) == "true"; }

}  // namespace profdb
