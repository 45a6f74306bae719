#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "db/objects/object_store.h"
#include "profdb/run_rules.h"
#include "rules/result_keys.h"
#include "rules/rule_set.h"

namespace profdb::rules {

inline constexpr std::chrono::duration<double> kDefaultTimeLimit{30};

struct RunSettings : RuleRunOptions {
  sql::NvtxFilter nvtx;
  /// For one Python rule on one action, or one execution of an SQL rule.
  std::chrono::duration<double> time_limit = kDefaultTimeLimit;
  std::vector<Alias> aliases;
};

/// The launches of one kernel on one GPU in a trace. They can be millions, and rules have nothing to say
/// about most. So only results that say something are stored, and that of the first launch, which stands for
/// the rest. It is stored last, with an attachment of kCoverKind.
struct TracedKernel {
  ActionId first{};
  /// The attachment's content: the number of launches, then a digest of the NVTX filter that chose them.
  std::string cover;
  /// For each rule: the status of the result that stands for them, if that is current; else empty.
  std::vector<std::string> statuses;
};
inline constexpr std::string_view kCoverKind = "cover";

/// For each rule: what of it is made anew. Empty for a rule about runs, and for one that has to wait for the
/// results of others.
using Agenda = std::vector<std::optional<RuleRunOptions::Redo>>;

/// The work that is to be done. Any thread may read it.
struct Plan {
  const RuleSet* set;
  const RunSettings* settings;
  Agenda agenda;
  ResultKeys keys;
  std::size_t selected = 0;     ///< Actions that the settings select.
  std::vector<Target> pending;  ///< Those of them that lack a current result of some rule, oldest run first.
  /// Traced launches that lack results too, but need no visit, as no rule would say anything of them.
  std::size_t spared = 0;
  std::vector<RuleTally> spared_tallies;  ///< For each rule.
  std::deque<TracedKernel> traced;        ///< What the targets point to.
};

/// Where only what an SQL rule reads has changed, this executes its query, and keeps the stored results if
/// they would be the same. Otherwise it reads only indexes, so that finding nothing to do is quick.
Plan make_plan(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings, Agenda agenda);

}  // namespace profdb::rules
