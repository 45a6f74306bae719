#include "base/text.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "ingest/csv/descriptions.h"

namespace profdb::cli {
namespace {

class CatalogueImportCommand final : public Command {
 public:
  Usage usage() override {
    return {"catalogue import",
            "Import metric descriptions from your own Nsight Compute.",
            {{"FILE", &file_, "The output of ncu --query-metrics --chip CHIP --csv; - is standard input.", "",
              true},
             database_.argument()},
            {"profdb catalogue import metrics.csv"}};
  }

  int run() override {
    db::Connection db(database_.path(), db::OpenMode::Write);
    notice("Imported " + count_of(ingest::csv::import_descriptions(db, file_), "description") + ".");
    return kDone;
  }

 private:
  std::string file_;
  DatabaseOption database_;
};

}  // namespace

std::unique_ptr<Command> make_catalogue_import_command() {
  return std::make_unique<CatalogueImportCommand>();
}

}  // namespace profdb::cli
