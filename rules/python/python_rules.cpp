#include "rules/python/python_rules.h"

#include <set>

#include "base/text.h"
#include "rules/encoding.h"
#include "rules/python/protocol.h"
#include "rules/workbench.h"

namespace profdb::rules {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNone = std::string_view::npos;

// Rules are written for a process that sees one report. NVIDIA's keep source text by kernel name, which would
// be last month's text in the next report, and hold on to every action. So modules are loaded anew for each
// report, and after this many actions.
constexpr std::size_t kMostActionsWithSameModules = 64;

/// Other files are never run, unless a rule imports them. NVIDIA's NvRules.py is not even then.
bool looks_like_rule(const fs::path& file, std::string_view text) {
  if (file.filename() == "NvRules.py") return false;
  const bool is_utf16 = text.find('\0') != kNone;  // for Python to refuse, rather than for us to overlook
  return is_utf16 || text.find("get_identifier") != kNone || text.find("def apply(") != kNone;
}

/// For a file that cannot tell: the text in `def get_identifier(): return "Name"`, else the file's name.
std::string guess_identifier(const fs::path& file, std::string_view text) {
  const std::size_t keyword = text.find("return ", text.find("def get_identifier("));
  if (keyword != kNone) {
    const std::string_view literal = trim(split(text.substr(keyword + 7), '\n').front());
    const bool is_plain = literal.size() > 2 && (literal[0] == '"' || literal[0] == '\'') &&
                          literal.find(literal[0], 1) == literal.size() - 1;
    if (is_plain) return std::string(literal.substr(1, literal.size() - 2));
  }
  return file.filename().string();
}

Description describe(WorkerProcess& worker, const fs::path& file) {
  const auto answer = worker.ask(encode(Request{.task = Request::Task::Describe, .file = file.string()}));
  return answer.failure.empty() ? decode<Description>(answer.message) : Description{.error = answer.failure};
}

LoadedRule to_rule(const fs::path& file, std::string_view text, const Description& description) {
  LoadedRule rule{.info = description.info,
                  .required_rules = description.required_rules,
                  .language = "python",
                  .file = file,
                  .body = PythonRule()};
  Hasher content;
  content.field(text);
  for (const std::string& helper : description.helpers) content.field(read_file(helper));
  if (!description.error.empty()) {
    rule.info = {.identifier = guess_identifier(file, text)};
    rule.body = BrokenRule{description.error};
    content.field("broken");  // installing a missing module mends a rule without changing it
  }
  rule.version = content.digest();
  return rule;
}

}  // namespace

std::vector<LoadedRule> load_python_rules(std::span<const fs::path> files, Seconds time_limit) {
  WorkerProcess worker({}, time_limit);
  std::vector<LoadedRule> rules;
  std::set<fs::path> partial;
  std::set<fs::path> helpers;
  for (const fs::path& file : files) {
    const std::string text = read_file(file);
    if (!looks_like_rule(file, text)) continue;
    const Description description = describe(worker, file);
    rules.push_back(to_rule(file, text, description));
    if (description.is_partial) partial.insert(file);
    helpers.insert(description.helpers.begin(), description.helpers.end());
  }
  std::erase_if(rules,
                [&](const auto& rule) { return partial.contains(rule.file) && helpers.contains(rule.file); });
  return rules;
}

db::RuleResult PythonApplier::apply(const LoadedRule& rule, const Target& target,
                                    std::span<const std::string> handovers) {
  Request request{
      .task = Request::Task::Apply, .file = rule.file.string(), .rule = rule.info, .action = target.action};
  if (!current_ || current_->action != target.action) {
    request.fresh_action = true;
    request.fresh_modules = !current_ || current_->report != target.report ||
                            ++actions_with_these_modules_ == kMostActionsWithSameModules;
    if (request.fresh_modules) actions_with_these_modules_ = 0;
    current_ = target;
    handovers_seen_ = 0;
  }
  request.handovers.assign(handovers.begin() + static_cast<std::ptrdiff_t>(handovers_seen_), handovers.end());

  const auto answer = worker_.ask(encode(request));
  if (!answer.failure.empty()) {
    current_.reset();  // the next worker starts from nothing
    return failed(answer.failure);
  }
  auto result = decode<db::RuleResult>(answer.message);
  handovers_seen_ = handovers.size() + (encoded_handover(result).empty() ? 0 : 1);
  return result;
}

}  // namespace profdb::rules
