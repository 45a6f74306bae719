#pragma once

// Finds the launch that a user means, and says which it is.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "db/store/connection.h"
#include "profdb/launch.h"

namespace profdb::analysis {

/// The longest of the launches that a text names, in the latest run that has any.
struct FoundLaunch {
  ActionId action{};
  std::size_t launches = 1;   ///< Those in its run that the text names.
  std::size_t kernels = 1;    ///< Among them.
  std::size_t names = 1;      ///< Of those kernels; overloads and templates share one.
  bool is_whole_run = false;  ///< The text named no kernel.
  std::string chosen_device;  ///< Where benchmark results or compiled kernels of several devices fit.

  /// For a text that names several: a clause that says which was taken.
  std::string choice(std::string_view text) const;
};

/// `text` is an action_id, a kernel, `RUN:KERNEL`, a run or, for the latest run, empty. Only `run` is
/// searched, if there is one. Throws NotFound, with what may have been meant. Of benchmark results and
/// compiled kernels, one on the device of `beside` comes first.
FoundLaunch find_launch(db::Connection& db, std::string_view text, std::optional<RunId> run = std::nullopt,
                        std::optional<ActionId> beside = std::nullopt);

/// Takes a text of that kind apart. Where it names a run, that becomes `run`, and the rest stays in `text`.
/// It does nothing if `run` is given.
void split_off_run(db::Connection& db, std::string& text, std::string& run);

/// Its label tells it from `other`.
LaunchInfo describe_launch(db::Connection& db, ActionId action, std::optional<ActionId> other = std::nullopt);

}  // namespace profdb::analysis
