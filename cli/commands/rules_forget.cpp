#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "db/rules/results.h"

namespace profdb::cli {
namespace {

class RulesForgetCommand final : public Command {
 public:
  Usage usage() override {
    return {
        .name = "rules forget",
        .summary = "Delete what `rules run` stored for a rule that was removed or renamed.",
        .arguments = {{"RULE", &identifiers_, "Identifiers of rules; what reports stored is kept.", "", true},
                      database_.argument()},
        .examples = {"profdb rules forget RegistersRose"}};
  }

  int run() override {
    db::Connection db(database_.path(), db::OpenMode::Write);
    notice(fmt::format("Deleted {}.", count_of(db::forget_rules(db, identifiers_), "result")));
    return kDone;
  }

 private:
  DatabaseOption database_;
  std::vector<std::string> identifiers_;
};

}  // namespace

std::unique_ptr<Command> make_rules_forget_command() { return std::make_unique<RulesForgetCommand>(); }

}  // namespace profdb::cli
