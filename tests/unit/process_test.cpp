#include "base/process.h"

#include <gtest/gtest.h>

namespace profdb {
namespace {

using Outcome = ProcessResult::Outcome;

TEST(RunProcess, PassesMoreThanAPipeHoldsInBothDirections) {
  const std::string input = std::string(1 << 20, 'x') + '\0' + "end";
  const ProcessResult result = run_process({"cat"}, {.input = input});
  EXPECT_TRUE(result.succeeded());
  EXPECT_TRUE(result.output == input);
}

TEST(RunProcess, ArgumentsStayText) {
  EXPECT_EQ(run_process({"printf", "%s|", "a b", "$HOME; *"}).output, "a b|$HOME; *|");
}

TEST(RunProcess, DescribesAFailureByItsFirstLineOfErrors) {
  const ProcessResult result = run_process({"sh", "-c", "printf 'no good\\nmore\\n' >&2; exit 3"});
  EXPECT_FALSE(result.succeeded());
  EXPECT_EQ(result.describe(), "exited with status 3: no good");
  EXPECT_EQ(run_process({"false"}).describe(), "exited with status 1");
}

TEST(RunProcess, ReportsASignalAndAMissingProgram) {
  EXPECT_EQ(run_process({"sh", "-c", "kill -TERM $$"}).describe(), "was ended by signal 15");
  EXPECT_EQ(run_process({"profdb-no-such-program"}).describe(), "was not found");
}

TEST(RunProcess, KillsAtTheTimeLimit) {
  const ProcessResult result = run_process({"sleep", "1000"}, {.time_limit = std::chrono::milliseconds(20)});
  EXPECT_EQ(result.outcome, Outcome::TimedOut);
}

TEST(ExecutablePath, IsThisProgram) { EXPECT_EQ(executable_path().filename(), "unit_tests"); }

}  // namespace
}  // namespace profdb
