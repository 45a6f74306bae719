#pragma once

// What profdb and a Python worker say to each other over a socket. The worker begins with its version of
// profdb; then each request has one answer.

#include <string>
#include <vector>

#include "profdb/ids.h"
#include "profdb/rule.h"

namespace profdb::rules {

/// The worker's end of the socket.
inline constexpr int kWorkerSocket = 3;

struct Request {
  enum class Task {
    Describe,  ///< The answer is a Description.
    Apply,     ///< The answer is a db::RuleResult.
  };

  Task task = Task::Describe;
  std::string file;

  // The rest is for Apply.
  RuleInfo rule;
  ActionId action{};
  bool fresh_action = false;           ///< The first request about this action.
  bool fresh_modules = false;          ///< Rule files and their helpers are to be loaded anew.
  std::vector<std::string> handovers;  ///< Those of earlier rules that this worker has not seen.
};

/// What a Python file says about itself.
struct Description {
  RuleInfo info;
  std::vector<std::string> required_rules;
  std::vector<std::string> helpers;  ///< The other files that its behaviour depends on.
  std::string helpers_digest;        ///< Of their content. The worker leaves it empty.
  bool is_partial = false;           ///< It lacks a function that every rule has, so it may be a helper.
  std::string error;                 ///< Why it cannot be applied.
};

}  // namespace profdb::rules
