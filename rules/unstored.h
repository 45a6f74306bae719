// The built-in rules need no `rules run`. That only stores their results, which makes a long history quick to
// read.

#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "db/kernels/pair_scope.h"
#include "db/objects/object_store.h"
#include "db/store/writer/rule_result.h"
#include "rules/rule_set.h"

namespace profdb::rules {

/// Applies the built-in rules about launches, and writes nothing. The database must not change meanwhile.
class UnstoredResults {
 public:
  using Choice = std::function<bool(const LoadedRule&)>;

  UnstoredResults(db::ObjectStore& store, std::vector<Alias> aliases);

  /// Whether `rules run` has stored all that these rules say about a traced kernel, given its first launch.
  bool are_stored_for_all(ActionId first, const Choice& is_wanted);
  /// Those that a launch lacks in this version. With `ignores_stored`, all.
  std::vector<db::RuleResult> of(const Target& target, const Choice& is_wanted, bool ignores_stored);

 private:
  bool is_current(const LoadedRule& rule, std::string_view version) const;

  db::ObjectStore* store_;
  std::vector<Alias> aliases_;
  std::shared_ptr<const RuleSet> set_;  ///< Its SQL rules keep their rows.
  std::optional<kernels::PairScope> pairs_;

  std::size_t launches_ = 0;
};

}  // namespace profdb::rules
