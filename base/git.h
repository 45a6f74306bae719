#pragma once

#include <optional>
#include <string>
#include <vector>

namespace profdb {

/// What git prints in the current folder, trimmed. Empty without git, outside a repository, or for any other
/// failure.
std::optional<std::string> git(std::vector<std::string> arguments);

/// Whether the repository has this commit.
bool git_has_commit(const std::string& commit);

/// Whether it was cloned without its older commits.
bool git_is_shallow();

}  // namespace profdb
