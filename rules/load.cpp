#include "rules/load.h"

#include <algorithm>

#include "base/embedded_file.h"
#include "base/fail.h"
#include "base/option_name.h"
#include "base/text.h"
#include "rules/builtin/builtin.h"
#include "rules/causes.h"
#include "rules/python/discovery.h"
#include "rules/sql_rule.h"

namespace profdb {
// These two are written by the build.
std::span<const EmbeddedFile> sql_rule_files();
namespace rules {
const char* builtin_version();
}
}  // namespace profdb

namespace profdb::rules {
namespace {

namespace fs = std::filesystem;

class Evaluator final : public IEvaluator {
 public:
  explicit Evaluator(LoadedRule& rule) : rule_(&rule) {}

  void require_metric(std::string_view metric) override { rule_->info.required_metrics.emplace_back(metric); }
  void require_rule(std::string_view rule) override { rule_->required_rules.emplace_back(rule); }

 private:
  LoadedRule* rule_;
};

std::vector<LoadedRule> load_builtin_rules() {
  std::vector<LoadedRule> rules;
  for (auto& rule : builtin_rules()) {
    rules.push_back(load_native_rule(std::move(rule)));
    rules.back().version = digest_of(builtin_version());
  }
  for (const auto& [path, text] : sql_rule_files()) {
    rules.push_back(load_sql_rule(fs::path(path).stem().string(), text));
  }
  for (LoadedRule& rule : rules) {
    rule.author = RuleAuthor::Profdb;
    rule.info.same_cause_as = rule.info.identifier;
  }
  return rules;
}

/// Editors keep locks and backups in hidden files, and macOS keeps attributes there.
bool is_rule_file(const fs::path& file) {
  const std::string extension = to_lower(file.extension().string());
  return (extension == ".py" || extension == ".sql") && !file.filename().string().starts_with('.') &&
         fs::is_regular_file(file);
}

std::vector<fs::path> files_of(const fs::path& source) {
  std::vector<fs::path> files;
  if (fs::is_directory(source)) {
    for (const auto& entry : fs::directory_iterator(fs::canonical(source))) files.push_back(entry.path());
  } else {
    files.push_back(fs::canonical(source));
  }
  std::erase_if(files, [](const fs::path& file) { return !is_rule_file(file); });
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<LoadedRule> load_files(const fs::path& source, Seconds time_limit, db::Connection* memory) {
  std::vector<fs::path> python_files;
  std::vector<fs::path> sql_files;
  for (const fs::path& file : files_of(source)) {
    (to_lower(file.extension().string()) == ".py" ? python_files : sql_files).push_back(file);
  }
  std::vector<LoadedRule> rules = load_python_rules(python_files, time_limit, memory);
  // People copy the stock rules about, and put their own beside them, so a file's folder does not tell whose
  // it is.
  for (LoadedRule& rule : rules) {
    if (is_vendor_rule(rule.info.identifier) &&
        read_file(rule.file).find("NVIDIA CORPORATION") != std::string::npos)
      rule.author = RuleAuthor::NsightCompute;
  }
  for (const fs::path& file : sql_files) {
    rules.push_back(load_sql_rule(file.stem().string(), read_file(file)));
    rules.back().file = file;
  }
  if (rules.empty()) {
    fail(ErrorKind::BadInput, "{}: holds no rules; {}", source.string(),
         fs::is_directory(source / "sections")
             ? fmt::format("did you mean {}?", (source / "sections").string())
             : "a rule is a .sql file, or a .py file that defines get_identifier() and apply(handle)");
  }
  return rules;
}

std::vector<LoadedRule> load_source(const std::string& source, Seconds time_limit, db::Connection* memory) {
  if (fs::exists(source)) return load_files(source, time_limit, memory);
  if (source == "builtin") return load_builtin_rules();
  if (source != "ncu") fail(ErrorKind::NotFound, "{}: no such folder of rules", source);
  const std::vector<fs::path> found = find_sections_folders();
  if (found.empty()) {
    fail(ErrorKind::NotFound, "found no Nsight Compute installation; set PROFDB_NCU to its folder");
  }
  std::vector<LoadedRule> stock = load_files(found.front(), time_limit, memory);
  for (LoadedRule& rule : stock) rule.author = RuleAuthor::NsightCompute;
  return stock;
}

}  // namespace

LoadedRule load_native_rule(std::shared_ptr<const Rule> rule) {
  LoadedRule loaded{.info = rule->info(), .language = "c++"};
  loaded.version = digest_of(loaded.info.version);
  loaded.is_about_runs = dynamic_cast<const RunRule*>(rule.get()) != nullptr;
  Evaluator evaluator(loaded);
  rule->evaluate(evaluator);
  loaded.body = std::move(rule);
  return loaded;
}

Seconds time_limit_of(const RuleChoice& choice) {
  constexpr double kMostSeconds = 1e6;
  if (choice.timeout > 0 && choice.timeout <= kMostSeconds) return Seconds(choice.timeout);
  fail(ErrorKind::InvalidArgument, "{} must be more than 0 seconds, and at most {:.0f}",
       option_name("timeout"), kMostSeconds);
}

RuleSet load_rules(const RuleChoice& choice, db::Connection* memory) {
  const Seconds time_limit = time_limit_of(choice);
  std::vector<LoadedRule> rules;
  if (choice.sources.empty() && choice.compiled.empty()) rules = load_builtin_rules();
  for (const std::string& source : choice.sources) {
    try {
      for (LoadedRule& rule : load_source(source, time_limit, memory)) rules.push_back(std::move(rule));
    } catch (const fs::filesystem_error& error) {
      fail(ErrorKind::BadInput, "{}: {}", source, error.code().message());
    }
  }
  for (const auto& rule : choice.compiled) rules.push_back(load_native_rule(rule));
  RuleSet set(std::move(rules));
  if (!choice.only.empty()) set.keep_only(choice.only);
  return set;
}

}  // namespace profdb::rules
