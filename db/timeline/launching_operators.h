#pragma once

#include <optional>
#include <vector>

#include "db/timeline/trace.h"

namespace profdb::db::timeline {

/// Finds the operators that were open when some work was launched.
class LaunchingOperators {
 public:
  explicit LaunchingOperators(const Trace& trace);

  /// Ranges of the work's thread; kNone for none.
  struct Found {
    Index owner = kNone;      ///< The one for which its time counts.
    Index called_as = kNone;  ///< Around that: the outermost `aten` operator, or else the next of any kind.
  };

  /// Of aten::conv2d > aten::convolution > aten::cudnn_convolution, the owner is the outermost whose work is
  /// known. Without one it is the outermost `aten` operator, or else the innermost of any kind.
  Found find(const Work& work) const;

  /// Empty if the innermost operator does not tell.
  std::optional<bool> says_communication(const Work& work) const;

 private:
  template <class Visit>
  void from_innermost(const Work& work, const Visit& visit) const;

  const Trace& trace_;
  /// By thread and range: whether it calls an operator of its own name. Autocast does that with other types,
  /// and a distributed tensor with other shapes, so only the inner call tells what ran.
  std::vector<std::vector<bool>> is_wrapper_;
  std::vector<std::optional<bool>> communicates_;  ///< Like Trace::operators.
};

}  // namespace profdb::db::timeline
