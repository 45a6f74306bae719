#include "verbs/run_files.h"

#include <optional>
#include <set>

#include "analysis/launch/launch.h"
#include "base/fail.h"
#include "base/text.h"
#include "db/objects/object_store.h"
#include "db/store/runs.h"

namespace profdb::verbs {
namespace {

/// A word such as "main" is a name, even beside a program that is called so. A report that is missing is a
/// file, so that the error says so.
bool names_a_file(const std::string& text) {
  std::error_code ignored;
  static const std::set<std::filesystem::path> kExtensions = {".ncu-rep", ".ncu-repz", ".nsys-rep", ".sqlite",
                                                              ".csv",     ".json",     ".gz",       ".txt"};
  return kExtensions.contains(std::filesystem::path(text).extension()) ||
         (text.find_first_of("./") != std::string::npos && std::filesystem::is_regular_file(text, ignored));
}

/// The runs of files are no part of history, so "latest" must not become one of them.
void pin_latest(db::Connection& db, std::string& text, Beside beside) {
  const std::string run = text.substr(0, text.find(':'));
  if (!db::steps_before_latest(run)) return;
  const bool needs_colon = beside == Beside::Kernels && run == text;
  text.replace(0, run.size(), db::run_name(db, db::find_run(db, run)) + (needs_colon ? ":" : ""));
}

}  // namespace

std::string file_in(const std::string& text, Beside beside) {
  if (names_a_file(text)) return text;
  for (std::size_t colon = text.find(':'); beside == Beside::Kernels && colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    if (names_a_file(text.substr(0, colon))) return text.substr(0, colon);
  }
  return {};
}

std::vector<IngestResult> store_run(const Caller& caller, const Database& database,
                                    const std::filesystem::path& path, const std::string& run) {
  std::vector<IngestResult> results =
      ingest_files(database, {path}, {.run = {.name = run}, .on_progress = caller.progress("Reading")});
  for (const IngestResult& result : results) {
    if (result.status == IngestResult::Status::Failed) fail(ErrorKind::BadInput, "{}", result.error);
    if (result.status == IngestResult::Status::Skipped) continue;
    for (const std::string& warning : result.warnings) {
      if (caller.notice)
        caller.notice(fmt::format("warning: {}: {}", result.path.filename().string(), warning));
    }
  }
  return results;
}

Database open_with_files(const Caller& caller, const std::vector<std::string*>& runs, Beside beside) {
  std::optional<Database> own;
  const auto is_stored_name = [&](const std::string& name) {
    if (!own && exists(caller.path)) own = caller.open();
    return own && db::connection_of(*own).find<int>("SELECT 1 FROM runs WHERE ? IN (name, branch)", name);
  };
  std::vector<std::pair<std::string*, std::string>> files;
  std::vector<std::string*> names;
  for (std::string* text : runs) {
    if (std::string file = file_in(*text, beside); !file.empty() && !is_stored_name(file)) {
      files.emplace_back(text, std::move(file));
    } else if (!text->empty()) {
      names.push_back(text);
    }
  }
  if (files.empty()) return own ? *own : caller.open();

  if (names.empty()) own.reset();
  const Database database = own ? db::temporary_copy_of(*own) : Database::temporary();
  for (std::string* name : names) {
    if (own) pin_latest(db::connection_of(database), *name, beside);
  }
  for (const auto& [text, file] : files) {
    // Content that is stored already stays in its run.
    const std::string run = store_run(caller, database, file, file).at(0).run;
    const bool needs_colon = beside == Beside::Kernels && file == *text && run != file;
    text->replace(0, file.size(), run + (needs_colon ? ":" : ""));
  }
  return database;
}

Database open_for_kernel(const Caller& caller, std::string& kernel, std::string& run,
                         std::string* other_run) {
  std::vector<std::string*> runs = {run.empty() ? &kernel : &run};
  if (other_run != nullptr) runs.push_back(other_run);
  const Database database = open_with_files(caller, runs, run.empty() ? Beside::Kernels : Beside::Nothing);
  analysis::split_off_run(db::connection_of(database), kernel, run);
  return database;
}

}  // namespace profdb::verbs
