#pragma once

#include "db/kernels/predecessors.h"
#include "db/store/temporary_objects.h"

namespace profdb::kernels {

/// While it lives, `previous_actions` on this connection follows these aliases, and is right even where a
/// writer was stopped before it had updated the stored pairs. It must outlive the statements that read the
/// view. Inside another, it changes nothing.
class PairScope {
 public:
  PairScope(db::Connection& db, std::vector<Alias> aliases);
  PairScope(const PairScope&) = delete;
  PairScope& operator=(const PairScope&) = delete;
  ~PairScope();

 private:
  db::Connection& db_;
  Predecessors predecessors_;
  std::optional<db::TemporaryView> view_;
  std::optional<db::TemporaryView> setups_;  ///< Empty where the stored pairs serve.
};

}  // namespace profdb::kernels
