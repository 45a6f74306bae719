#include "db/nvtx/nvtx_matcher.h"

#include <algorithm>
#include <map>

#include "db/store/writer/records.h"

namespace profdb::sql {

NvtxMatcher::NvtxMatcher(const NvtxFilter& filter) {
  std::map<std::pair<std::string, bool>, std::size_t> indices;
  const auto index_of = [&](const std::string& text, bool regex) {
    const auto [entry, is_new] = indices.try_emplace({text, regex}, wanted_.size());
    if (is_new) wanted_.push_back({text, regex ? std::make_unique<RE2>(text, RE2::Quiet) : nullptr});
    return entry->second;
  };
  const std::size_t default_domain = index_of(std::string(db::kDefaultDomain), false);
  const auto compile = [&](const NvtxPattern& pattern) {
    Compiled compiled{
        pattern, pattern.domain ? index_of(*pattern.domain, pattern.regex) : default_domain, {}};
    for (const auto& step : pattern.steps) compiled.steps.push_back(index_of(step.name, pattern.regex));
    return compiled;
  };
  for (const NvtxPattern& pattern : filter.includes) includes_.push_back(compile(pattern));
  for (const NvtxPattern& pattern : filter.excludes) excludes_.push_back(compile(pattern));
}

bool NvtxMatcher::selects(const std::vector<OpenRanges>& state) {
  constexpr std::size_t kMostKeptNames = 4096;
  if (names_.size() > kMostKeptNames) names_.clear();
  std::vector<Domain> domains;
  for (const OpenRanges& open : state) {
    Domain& domain = domains.emplace_back();
    domain.name = known(open.domain);
    for (const std::string& name : open.push_pop) domain.push_pop.push_back(known(name));
    for (const std::string& name : open.start_end) domain.start_end.push_back(known(name));
  }
  const auto holds = [&](const Compiled& compiled) {
    return std::ranges::any_of(domains, [&](const Domain& open) { return matches(compiled, open); });
  };
  return (includes_.empty() || std::ranges::any_of(includes_, holds)) &&
         std::ranges::none_of(excludes_, holds);
}

NvtxMatcher::Name* NvtxMatcher::known(const std::string& name) {
  return &*names_.try_emplace(name, wanted_.size(), Fit::Unknown).first;
}

bool NvtxMatcher::fits(std::size_t wanted, Name& name) const {
  Fit& fit = name.second[wanted];
  if (fit == Fit::Unknown) {
    const auto& [text, expression] = wanted_[wanted];
    fit = (expression ? RE2::PartialMatch(name.first, *expression) : text == name.first) ? Fit::Yes : Fit::No;
  }
  return fit == Fit::Yes;
}

bool NvtxMatcher::matches(const Compiled& compiled, const Domain& open) {
  if (!fits(compiled.domain, *open.name)) return false;
  if (compiled.pattern.push_pop) return matches_stack(compiled, open.push_pop);
  return std::ranges::all_of(compiled.steps, [&](std::size_t wanted) {
    return std::ranges::any_of(open.start_end, [&](Name* name) { return fits(wanted, *name); });
  });
}

/// Follows all the depths at which each step can stand, so that no combination of them is ever tried.
bool NvtxMatcher::matches_stack(const Compiled& compiled, const std::vector<Name*>& stack) {
  const std::size_t top = stack.size();
  depths_.clear();  // where the step before matched, from the bottom up
  for (std::size_t i = 0; i < compiled.steps.size(); ++i) {
    const NvtxPattern::Step& step = compiled.pattern.steps[i];
    next_depths_.clear();
    std::size_t untried = 0;
    const auto try_from = [&](std::size_t first, bool or_more) {
      const std::size_t end = or_more ? top : std::min(first + 1, top);
      for (untried = std::max(untried, first); untried < end; ++untried) {
        if (fits(compiled.steps[i], *stack[untried])) next_depths_.push_back(untried);
      }
    };
    if (i == 0) try_from(0, !compiled.pattern.at_bottom);
    std::size_t above = 0;
    for (const std::size_t depth : depths_) {
      above = std::max(above, depth + 1);
      // A name also covers the ranges of that name directly above it, unless the filter repeats it.
      if (compiled.steps[i - 1] != compiled.steps[i]) {
        while (above < top && stack[above] == stack[depth]) ++above;
      }
      try_from(above + step.between, step.or_more);
    }
    if (next_depths_.empty()) return false;
    depths_.swap(next_depths_);
  }
  return !compiled.pattern.at_top || depths_.back() + 1 == top;
}

}  // namespace profdb::sql
