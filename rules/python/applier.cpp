#include "rules/python/applier.h"

#include "rules/encoding.h"
#include "rules/python/protocol.h"
#include "rules/workbench.h"

namespace profdb::rules {
namespace {

// Rules are written for a process that sees one report. NVIDIA's keep source text by kernel name, which would
// be last month's text in the next report, and hold on to every action. So modules are loaded anew for each
// report, and after this many actions.
constexpr std::size_t kMostActionsWithSameModules = 64;

}  // namespace

db::RuleResult PythonApplier::apply(const LoadedRule& rule, const Target& target,
                                    std::span<const std::string> handovers) {
  Request request{
      .task = Request::Task::Apply, .file = rule.file.string(), .rule = rule.info, .action = target.action};
  if (!current_ || current_->action != target.action) {
    request.fresh_action = true;
    request.fresh_modules = !current_ || current_->report != target.report ||
                            ++actions_with_these_modules_ == kMostActionsWithSameModules;
    if (request.fresh_modules) actions_with_these_modules_ = 0;
    current_ = target;
    handovers_seen_ = 0;
  }
  request.handovers.assign(handovers.begin() + static_cast<std::ptrdiff_t>(handovers_seen_), handovers.end());

  const auto answer = worker_.ask(encode(request));
  if (!answer.failure.empty()) {
    current_.reset();  // the next worker starts from nothing
    return failed(answer.failure);
  }
  auto result = decode<db::RuleResult>(answer.message);
  handovers_seen_ = handovers.size() + (encoded_handover(result).empty() ? 0 : 1);
  return result;
}

}  // namespace profdb::rules
