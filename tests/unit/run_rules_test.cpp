#include "profdb/run_rules.h"

#include <gtest/gtest.h>
#include <sqlite3.h>

#include <functional>
#include <stdexcept>

#include "analysis/findings/findings.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"
#include "db/store/writer/report_writer.h"

namespace profdb {
namespace {

class TestRule final : public Rule {
 public:
  using Body = std::function<void(IAction&, IFrontend&)>;

  TestRule(RuleInfo info, Body body, std::string required_rule = {})
      : info_(std::move(info)), body_(std::move(body)), required_rule_(std::move(required_rule)) {}

  RuleInfo info() const override { return info_; }
  void evaluate(IEvaluator& evaluator) const override {
    if (!required_rule_.empty()) evaluator.require_rule(required_rule_);
  }
  void apply(IContext& context) const override {
    body_(*context.range_by_idx(0)->action_by_idx(0), *context.frontend());
  }

 private:
  RuleInfo info_;
  Body body_;
  std::string required_rule_;
};

class RunRules : public testing::Test {
 protected:
  RunRules() { add_run(1); }

  RunId add_run(int launches) {
    db::Connection& db = db::connection_of(database);
    db::Transaction transaction(db);
    const RunId run = db::open_run(db, {}, "run", 0);
    db::ReportWriter writer(db, db::create_report(db, run, {.digest = random_digest()}));
    for (int i = 0; i < launches; ++i) writer.add(db::Action{.name = "kernel"});
    writer.finish();
    transaction.commit();
    return run;
  }

  std::string text(std::string_view sql) const {
    return std::get<std::string>(database.query(sql).rows.at(0).at(0));
  }

  Database database = Database::temporary();
};

TEST_F(RunRules, ANewVersionOfAChildGetsWhatItsParentLeft) {
  const auto parent =
      std::make_shared<TestRule>(RuleInfo{"Parent"}, [](IAction& action, IFrontend& frontend) {
        action.add_string_metric("word", ValueKind::STRING, "not UTF-8: \xff");
        frontend.send_dict_to_children({{"x", 7}});
      });
  const auto child = [](const std::string& version) {
    const RuleInfo info{
        .identifier = "Child", .required_metrics = {"word"}, .parents = {"Parent"}, .version = version};
    return std::make_shared<TestRule>(info, [version](IAction& action, IFrontend& frontend) {
      EXPECT_EQ(frontend.receive_dict_from_parent("Parent"), (RuleDict{{"x", 7}}));
      frontend.message(*action.metric_by_name("word")->as_string() + version);
    });
  };
  run_rules(database, {child("1"), parent});
  EXPECT_EQ(run_rules(database, {child("1"), parent}).at(1).done, 0U);

  const auto tallies = run_rules(database, {child("2"), parent});
  EXPECT_EQ(tallies.at(0).done, 0U);
  EXPECT_EQ(tallies.at(1).findings, 1U);
  EXPECT_EQ(text("SELECT group_concat(message) FROM findings"),
            "not UTF-8: \xff"
            "2");
}

TEST_F(RunRules, ARuleAboutRunsIsAppliedOnceToEach) {
  struct CountLaunches : RunRule {
    RuleInfo info() const override { return {.identifier = "CountLaunches"}; }
    void apply_to_run(const Database& of, RunId run, IFrontend& frontend) const override {
      const auto count =
          of.query("SELECT count(*) || '' FROM actions WHERE run_id = :run", {{"run", raw(run)}});
      frontend.message(std::get<std::string>(count.rows.at(0).at(0)));
    }
  };
  EXPECT_EQ(run_rules(database, {std::make_shared<CountLaunches>()}).at(0).findings, 1U);
  EXPECT_EQ(run_rules(database, {std::make_shared<CountLaunches>()}).at(0).done, 0U);
  EXPECT_EQ(text("SELECT group_concat(message) FROM run_findings"), "1");
}

TEST_F(RunRules, AnExceptionFailsOneRuleAndSkipsThoseThatRequireIt) {
  const auto say = [](IAction& /*action*/, IFrontend& frontend) { frontend.message("fine"); };
  const auto raise = [](IAction& /*action*/, IFrontend& /*frontend*/) { throw std::runtime_error("oh no"); };
  run_rules(database, {std::make_shared<TestRule>(RuleInfo{"Throws"}, raise),
                       std::make_shared<TestRule>(RuleInfo{"Needs"}, say, "Throws"),
                       std::make_shared<TestRule>(RuleInfo{"Other"}, say)});
  EXPECT_EQ(text("SELECT group_concat(rule || ': ' || coalesce(reason, status), '; ') FROM rule_results"),
            "Throws: oh no; Needs: required rule failed: Throws; Other: done");
}

TEST_F(RunRules, WorkOnOneRunDoesNotGrowWithTheLaunchesOfOthers) {
  const auto say = [](IAction& /*action*/, IFrontend& frontend) { frontend.message("fine"); };
  const RuleList says = {std::make_shared<TestRule>(RuleInfo{"Says"}, say)};
  const RunId run = add_run(1);
  const auto steps_of_sqlite = [&] {
    run_rules(database, says);
    db::Connection& db = db::connection_of(database);
    int steps = 0;
    const auto count = [](void* counter) { return ++*static_cast<int*>(counter) < 0 ? 1 : 0; };
    sqlite3_progress_handler(db.handle(), 1, count, &steps);
    run_rules(database, says, {.run = run});
    const FindingsOptions options{.run = std::to_string(raw(run)), .dates = false};
    EXPECT_EQ(analysis::list_findings(db::store_of(database), options).findings.size(), 1U);
    sqlite3_progress_handler(db.handle(), 0, nullptr, nullptr);
    return steps;
  };
  const int before = steps_of_sqlite();
  add_run(500);
  EXPECT_LT(steps_of_sqlite(), before + 500);
}

}  // namespace
}  // namespace profdb
