#pragma once

// The worker's side of Python rules, which the Python package runs. profdb's side is discovery.h and
// applier.h.

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "rules/python/protocol.h"
#include "rules/workbench.h"

namespace profdb::rules {

/// The part of a worker that is written in Python.
struct Interpreter {
  std::function<Description(const std::string& file)> describe;
  std::function<Ending(const std::string& file, const std::shared_ptr<IContext>&)> apply;
  std::function<void()> forget_modules;
};

/// Answers the requests on kWorkerSocket until there are no more.
void serve(const std::filesystem::path& database, const Interpreter& interpreter);

}  // namespace profdb::rules
