// `rules list` and `rules forget`.

#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "db/rules/results.h"
#include "report/table.h"
#include "rules/load.h"

namespace profdb::cli {
namespace {

void tell_of_installations() {
  const auto folders = rules::find_sections_folders();
  if (folders.empty())
    notice("Found no Nsight Compute, whose rules profdb can also run; PROFDB_NCU names its folder.");
  for (const auto& folder : folders) {
    notice(fmt::format("Found the rules of Nsight Compute in {}{}", folder.string(),
                       folder == folders.front() ? " (--rules ncu)" : ""));
  }
}

void list_rules(const RuleChoice& choice, Format format) {
  const rules::RuleSet set = rules::load_rules(choice);
  const bool for_programs = format == Format::Csv || format == Format::Json;
  std::vector<std::string> columns = {"rule", "language", "section", "parents", "title"};
  if (for_programs)
    columns.insert(columns.end(), {"description", "required_metrics", "required_rules", "file", "error"});

  report::Table table(terminal(), format, columns);
  for (const rules::LoadedRule& rule : set.rules()) {
    const RuleInfo& info = rule.info;
    const auto* broken = std::get_if<rules::BrokenRule>(&rule.body);
    if (broken != nullptr) notice(fmt::format("{} cannot be loaded: {}", rule.file.string(), broken->reason));
    std::vector<Cell> row = {info.identifier,
                             std::string(rule.language),
                             info.section,
                             join(info.parents, ", "),
                             info.title,
                             info.description,
                             join(info.required_metrics, ", "),
                             join(rule.required_rules, ", "),
                             rule.file.empty() ? Cell() : rule.file.string(),
                             broken == nullptr ? Cell() : broken->reason};
    row.resize(columns.size());
    table.add(row);
  }
  table.finish();
}

Action rules_list_command(Usage& usage) {
  usage.describe("rules list",
                 "List rules in the order in which they are applied, and where Nsight Compute's are.",
                 {"profdb rules list"});
  auto& choice = usage.keep<RuleChoice>();
  add_rule_choice(usage, choice);
  return [&](Caller& caller) {
    list_rules(choice, format_named(caller.format));
    if (choice.sources.empty()) tell_of_installations();
    return Outcome();
  };
}

Action rules_forget_command(Usage& usage) {
  usage.describe("rules forget", "Delete what `rules run` stored for a rule that was removed or renamed.",
                 {"profdb rules forget RegistersRose"});
  auto& identifiers = usage.require<Texts>("RULE", "Identifiers of rules; what reports stored is kept.");
  usage.formats.clear();
  return [&](Caller& caller) {
    db::Connection db(caller.path, db::OpenMode::Write);
    notice(fmt::format("Deleted {}.", count_of(db::forget_rules(db, identifiers), "result")));
    return Outcome();
  };
}

}  // namespace

std::vector<Verb> rule_commands() { return {rules_list_command, rules_forget_command}; }

}  // namespace profdb::cli
