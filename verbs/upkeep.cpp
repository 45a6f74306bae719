// The verbs that look after a database.

#include "verbs/verb.h"

namespace profdb::verbs {
namespace {

Action backup_verb(Usage& usage) {
  usage.describe("backup", "Make a consistent copy of the database, even while others write to it.",
                 {"profdb backup monday.sqlite"});
  auto& file =
      usage.require<std::filesystem::path>("FILE", "The copy. No file is replaced but an earlier backup.");
  return [&](Caller& caller) { return outcome_of(backup(caller.path, file)); };
}

Action check_verb(Usage& usage) {
  usage.describe("check",
                 "Verify the database's pages, references and contents. Exits with 1 if anything is wrong.",
                 {"profdb check"});
  return [](Caller& caller) {
    const Check result = check(caller.open());
    return outcome_of(result, result.problems.empty() ? kDone : kGateFailed);
  };
}

Action edit_verb(Usage& usage) {
  usage.describe("edit", "Rename a run, correct its commit, branch, time or tags, or give it a note.",
                 {"profdb edit build-03 --commit 3f2a9c1 --tag driver=570",
                  "profdb edit latest --note 'the fan was off'"});
  auto& run = usage.require("RUN", "The run: a name, an id or 'latest'.");
  auto& options = usage.keep<EditOptions>();
  usage.add("--name", &options.name, "Its new name.", "NAME");
  usage.add("--commit", &options.commit, "The commit that was measured.", "ID");
  usage.add("--branch", &options.branch, "Its branch.", "NAME");
  usage.add("--time", &options.time, "Its place in history, in ISO 8601.", "TIME");
  usage.add("--tag", &options.tags, "Add or replace a tag; may be repeated.", "KEY=VALUE");
  usage.add("--untag", &options.untag, "Remove a tag; may be repeated.", "KEY");
  usage.add("--note", &options.note, "Its note, in place of any earlier one.", "TEXT");
  usage.add("--unset", &options.unset, "Clear a field; may be repeated.").choices = {
      "commit", "branch", "note", "command_line", "host"};
  return [&](Caller& caller) { return outcome_of(edit(caller.open(Database::Access::Write), run, options)); };
}

Action merge_verb(Usage& usage) {
  usage.describe("merge", "Copy the runs of other databases, with their findings, into this one.",
                 {"profdb merge runner-1.sqlite runner-2.sqlite --db team.sqlite"});
  auto& others = usage.require<Texts>("OTHER", "The databases to read. What is already here is passed over.");
  auto& options = usage.keep<MergeOptions>();
  usage.add("--prefix", &options.prefix, "Put this before the name of each new run.", "TEXT");
  usage.add("--restore", &options.restore, "Also add the runs and tags that have been removed here.");
  return [&](Caller& caller) {
    const Merge result = merge(caller.open(Database::Access::Create), {others.begin(), others.end()},
                               {options.prefix, options.restore, caller.progress("merging")});
    return outcome_of(result, result.is_complete() ? kDone : kBadInput);
  };
}

Action rm_verb(Usage& usage) {
  usage.describe("rm", "Delete runs and whatever only they used, and shrink the file.",
                 {"profdb rm build-03", "profdb rm --tag kind=scratch --older-than 30d",
                  "profdb rm --thin --older-than 90d"});
  auto& options = usage.keep<RemoveOptions>();
  usage.add("RUN", &options.runs, "Runs, by name. With the options below, only those that also meet them.");
  add_run_filter(usage, options.filter);
  usage.add("--thin", &options.thin, "Keep the runs and their values; delete only instances and cubins.");
  usage.add("--dry-run", &options.dry_run, "Only list the runs.");
  return [&](Caller& caller) {
    return outcome_of(
        remove(caller.open(options.dry_run ? Database::Access::Read : Database::Access::Write), options));
  };
}

}  // namespace

std::vector<Verb> upkeep_verbs() { return {backup_verb, check_verb, edit_verb, merge_verb, rm_verb}; }

}  // namespace profdb::verbs
