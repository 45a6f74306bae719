// `tune`.

#include <algorithm>

#include "analysis/launch/launch.h"
#include "base/digest.h"
#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "base/time.h"
#include "db/objects/object_store.h"
#include "gate/folder.h"
#include "verbs/run_files.h"

namespace profdb::verbs {
namespace {

/// A step comes after those before it, whenever its file was written. Returns its run.
std::string store_step(const Caller& caller, const Database& database, const std::filesystem::path& path,
                       const std::string& name) {
  const std::vector<IngestResult> results = store_run(caller, database, path, name);
  const std::string& run = results.back().run;
  if (std::ranges::count(results, IngestResult::Status::Stored, &IngestResult::status) > 0) {
    edit(database, run, {.time = format_time(current_time())});
  } else if (caller.notice) {
    caller.notice(fmt::format("This is no new profile: the run '{}' has the same file.", run));
  }
  return run;
}

std::string unused_step_name(const Database& database) {
  return fmt::format("step-{}", 1 + *db::connection_of(database).find<std::int64_t>(
                                        "SELECT ifnull(max(CAST(substr(name, 6) AS INTEGER)), 0) FROM runs "
                                        "WHERE name GLOB 'step-[0-9]*'"));
}

std::string profile_step(const Caller& caller, const Database& database, const Profile& profile,
                         const std::string& name) {
  gating::Folder folder({}, random_digest().hex());
  if (const std::string failure = profile(folder.for_command(false) / "profile"); !failure.empty())
    fail(ErrorKind::BadInput, "nothing was stored: {}", failure);
  const auto output = gating::output_in(folder.path());
  if (!output) fail(ErrorKind::BadInput, "{}", gating::kLeftNoFile);
  return store_step(caller, database, *output, name.empty() ? unused_step_name(database) : name);
}

/// A second profile in one run would pass for more launches of the first.
void require_unused(const Database& database, const std::string& name) {
  if (db::connection_of(database).find<int>("SELECT 1 FROM runs WHERE name = ?", name))
    fail(ErrorKind::InvalidArgument,
         "there is a run named '{}' already; give this step another name, or none", name);
}

/// `text` names a launch as for `show`.
void take_stored(db::Connection& db, std::string text, TuneOptions& options) {
  analysis::split_off_run(db, text, options.run);
  if (text.empty()) return;
  if (options.run.empty())
    options.run = analysis::describe_launch(db, analysis::find_launch(db, text).action).run.name;
  options.kernel = std::move(text);
}

/// Empty where a command finds the database by itself.
std::string argument_for(const std::filesystem::path& database) {
  const std::string_view usual = environment_variable("PROFDB_DB");
  return absolute(database) == std::filesystem::absolute(usual.empty() ? "profdb.sqlite" : usual)
             ? ""
             : database.string();
}

}  // namespace

Action tune_verb(Usage& usage) {
  usage.describe(
      "tune", "Store one step of tuning a kernel; say what it changed, what limits it, and what to try next.",
      {"profdb tune -- ncu --set full -o {} ./benchmark", "profdb tune profile.ncu-rep",
       "profdb tune build-11 --kernel gemm --format json"});
  auto& words = usage.keep<Texts>();
  auto& options = usage.keep<TuneOptions>();
  auto& name = usage.keep<std::string>();
  auto& rules = usage.keep<Texts>();
  usage.add("STEP", &words,
            "A report's file; or the profiler after `--`, with {} for the name of its output; or a stored "
            "run or RUN:KERNEL. By default the latest run.");
  usage.add("--kernel", &options.kernel, "The kernel, if not the one that takes most time.", "NAME");
  usage.add("--run", &name,
            "A name for the new run; by default that of the file, or step-1, step-2 and so on. Without STEP, "
            "a stored run.",
            "NAME");
  usage.add("--rules", &rules, "Also apply these rules to the new run, as `rules run` does; may be repeated.",
            "DIR");
  add_aliases(usage, options.aliases.config, options.aliases.aliases);
  usage.formats = {"table", "json", "markdown"};

  return [&](Caller& caller) {
    const bool is_command = words.size() > 1 || (!words.empty() && contains(words.front(), "{}"));
    const std::string text = words.empty() || is_command ? "" : words.front();
    const std::string file = file_in(text, Beside::Kernels);
    if (is_command ? std::ranges::none_of(words, [](const std::string& it) { return contains(it, "{}"); })
                   : text.ends_with('/'))
      fail(ErrorKind::InvalidArgument,
           "give one file, or a command with {{}} for the name of its output, as in `ncu -o {{}}`");
    if (!file.empty() && !std::filesystem::exists(file)) fail(ErrorKind::NotFound, "{}: no such file", file);

    RuleRequest request{.choice = {.sources = rules}, .aliases = read_aliases(options.aliases)};
    const Profile profile = caller.profile("step", is_command ? words : Texts());
    const bool is_new = profile || !file.empty();
    const Database database = caller.open(is_new ? Database::Access::Create : Database::Access::Read);
    if (is_new) {
      require_unused(database, name);
      options.run =
          profile ? profile_step(caller, database, profile, name) : store_step(caller, database, file, name);
      if (text.size() > file.size() + 1) options.kernel = text.substr(file.size() + 1);
      request.run = options.run;
      request.choice.sources.emplace_back("builtin");
      if (caller.notice) request.on_failure = caller.notice;
      run_rules(database, request);
    } else {
      options.run = name;
      take_stored(db::connection_of(database), text, options);
    }
    options.database_argument = argument_for(caller.path);
    return outcome_of(tune(database, options));
  };
}

}  // namespace profdb::verbs
