#include "rules/builtin/builtin.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/units.h"
#include "db/objects/object_store.h"
#include "db/timeline/device_times.h"
#include "rules/builtin/runs/run_facts.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastShareOfRun = 0.1;
std::shared_ptr<const RunFacts> facts_of(db::Connection& db, RunId run, std::vector<DeviceTime> devices) {
  return std::make_shared<const RunFacts>(RunFacts{db, db::working_devices(std::move(devices)), run});
}

class RunCheck final : public RunRule {
 public:
  using Advise = std::optional<RunFinding> (*)(const RunFacts&);

  RunCheck(RuleInfo info, Advise advise, std::shared_ptr<const RunFacts> facts)
      : info_(std::move(info)), advise_(advise), facts_(std::move(facts)) {}

  RuleInfo info() const override { return info_; }

  void apply_to_run(const Database& database, RunId run, IFrontend& frontend) const override {
    db::Connection& db = db::connection_of(database);
    const auto known = facts_ ? facts_ : facts_of(db, run, db::device_times(db, run));
    const RunFacts& facts = *known;
    const std::optional<RunFinding> found = facts.devices.empty() ? std::nullopt : advise_(facts);
    if (!found) return;
    const int id = frontend.message(IFrontend::MsgType::MSG_OPTIMIZATION, found->message, found->title);
    frontend.speedup(id, IFrontend::SpeedupType::GLOBAL, 100 * facts.share_of_span(found->at_stake_ns));
  }

 private:
  RuleInfo info_;
  Advise advise_;
  std::shared_ptr<const RunFacts> facts_;  ///< Null unless it is only for one run.
};

RuleList run_checks(const std::shared_ptr<const RunFacts>& facts) {
  const auto rule = [&](const char* identifier, const char* title, RunCheck::Advise advise) {
    return std::make_shared<RunCheck>(RuleInfo{identifier, title}, advise, facts);
  };
  return {rule("LaunchBound", "Bound by launches", launch_bound),
          rule("IdleAfterSync", "Idle behind a synchronisation", idle_after_sync),
          rule("LateHost", "Waiting for the host", late_host),
          rule("OtherIdle", "Idle for another reason", other_idle),
          rule("ExposedCopies", "Copies with no kernel running", exposed_copies),
          rule("ExposedCommunication", "Communication is not overlapped", exposed_communication),
          rule("StragglingRank", "A straggling rank", straggling_rank),
          rule("SlowMatmul", "Slow matrix products", slow_matmul),
          rule("UnalignedMatmul", "Matrix products with unaligned sizes", unaligned_matmul),
          rule("Fp32Matmul", "Matrix products in FP32", fp32_matmul),
          rule("UnfusedElementwise", "Elementwise operators that could be fused", unfused_elementwise),
          rule("CopiesAndCasts", "Copies and casts", copies_and_casts)};
}

}  // namespace

double RunFacts::share_of_span(double ns) const { return ns / std::max(1.0, mean(&DeviceTime::length_ns)); }

bool RunFacts::matters(double ns) const { return ns >= kLeastNs && share_of_span(ns) >= kLeastShareOfRun; }

std::string RunFacts::amount(double ns) const {
  return fmt::format("{} ({:.0f}% of the run)", readable(ns, "ns"), 100 * share_of_span(ns));
}

std::string RunFacts::the_gpu() const { return devices.size() == 1 ? "The GPU" : "On average, each GPU"; }

}  // namespace profdb::rules::builtin

profdb::RuleList profdb::rules::builtin_run_rules() { return builtin::run_checks(nullptr); }

profdb::RuleList profdb::rules::builtin_run_rules(db::Connection& db, RunId run,
                                                  std::vector<DeviceTime> devices) {
  return builtin::run_checks(builtin::facts_of(db, run, std::move(devices)));
}
