#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/objects/action_ref.h"
#include "gpu/cubin/cubin.h"

namespace profdb::db {

/// Where the driver put a module's functions.
std::vector<cubin::Placement> placements_of(Connection& db, std::int64_t module_id);

/// The source, PTX and SASS of one action. A damaged cubin has no answers; ingest has recorded why.
class ActionCode {
 public:
  explicit ActionCode(ActionRef action) : action_(std::move(action)) {}

  std::shared_ptr<ISourceInfo> source_info(std::uint64_t pc);
  std::map<std::string, std::string> source_files() const;
  std::string ptx(std::uint64_t pc);
  std::string sass(std::uint64_t pc);

 private:
  struct Module {
    cubin::LoadedModule code;
    std::uint32_t sm_version = 0;
  };

  const std::vector<Module>& modules();
  /// The first answer that is not empty.
  template <class Answer, class Ask>
  Answer ask_modules(Ask ask);

  ActionRef action_;
  std::optional<std::vector<Module>> modules_;
};

}  // namespace profdb::db
