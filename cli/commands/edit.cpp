#include "cli/options.h"
#include "cli/terminal.h"
#include "report/upkeep/formats.h"

namespace profdb::cli {
namespace {

class EditCommand : public Command {
 public:
  Usage usage() override {
    return {"edit",
            "Rename a run, correct its commit, branch, time or tags, or give it a note.",
            {{"RUN", &run_, "The run: a name, an id or 'latest'.", "", true},
             {"--name", &options_.name, "Its new name.", "NAME"},
             {"--commit", &options_.commit, "The commit that was measured.", "ID"},
             {"--branch", &options_.branch, "Its branch.", "NAME"},
             {"--time", &options_.time, "Its place in history, in ISO 8601.", "TIME"},
             {"--tag", &tags_, "Add or replace a tag; may be repeated.", "KEY=VALUE"},
             {"--untag", &options_.untag, "Remove a tag; may be repeated.", "KEY"},
             {"--note", &options_.note, "Its note, in place of any earlier one.", "TEXT"},
             {"--unset",
              &options_.unset,
              "Clear a field; may be repeated.",
              "FIELD",
              false,
              {"commit", "branch", "note", "command_line", "host"}},
             format_.argument(),
             database_.argument()},
            {"profdb edit build-03 --commit 3f2a9c1 --tag driver=570",
             "profdb edit latest --note 'the fan was off'"}};
  }

  int run() override {
    options_.tags = parse_pairs(tags_, "--tag");
    report::print_result(terminal(), edit(open_to_change(database_.path()), run_, options_),
                         format_.format());
    return kDone;
  }

 private:
  std::string run_;
  std::vector<std::string> tags_;
  EditOptions options_;
  FormatOption format_;
  DatabaseOption database_;
};

}  // namespace

std::unique_ptr<Command> make_edit_command() { return std::make_unique<EditCommand>(); }

}  // namespace profdb::cli
