#include "rules/python/discovery.h"

#include <optional>
#include <set>

#include "base/text.h"
#include "db/rules/versions.h"
#include "rules/encoding.h"
#include "rules/python/protocol.h"

namespace profdb::rules {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNone = std::string_view::npos;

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

/// Which other files there are counts too: a new one may be what an optional import has been waiting for.
Digest key_of(const fs::path& file, std::string_view text, std::span<const fs::path> neighbours) {
  Hasher key;
  key.field(file.native()).field(text);
  for (const fs::path& neighbour : neighbours) key.field(neighbour.native());
  return key.digest();
}

std::string digest_of_helpers(const Description& description) {
  Hasher content;
  for (const std::string& helper : description.helpers) {
    if (fs::is_regular_file(helper)) content.field(read_file(helper));
  }
  return content.digest().hex();
}

std::optional<Description> recall(db::Connection& memory, const Digest& key) {
  for (const std::string& stored : db::rule_descriptions(memory, key)) {
    auto description = decode<Description>(stored);
    if (description.helpers_digest == digest_of_helpers(description)) return description;
  }
  return std::nullopt;
}

Description ask(WorkerProcess& worker, const fs::path& file) {
  const auto answer = worker.ask(encode(Request{.task = Request::Task::Describe, .file = file.string()}));
  auto description =
      answer.failure.empty() ? decode<Description>(answer.message) : Description{.error = answer.failure};
  description.helpers_digest = digest_of_helpers(description);
  return description;
}

LoadedRule to_rule(const fs::path& file, std::string_view text, const Description& description) {
  const bool is_broken = !description.error.empty();
  LoadedRule rule{
      .info = description.info,
      .required_rules = description.required_rules,
      .language = "python",
      .file = file,
      .body = PythonRule(),
      // Installing a missing module mends a rule without changing its files.
      .version = Hasher().field(text).field(description.helpers_digest).field(is_broken).digest()};
  if (is_broken) {
    rule.info = {.identifier = guess_identifier(file, text)};
    rule.body = BrokenRule{description.error};
  }
  return rule;
}

}  // namespace

std::vector<LoadedRule> load_python_rules(std::span<const fs::path> files, Seconds time_limit,
                                          db::Connection* memory) {
  WorkerProcess worker({}, time_limit);
  std::vector<LoadedRule> rules;
  std::set<fs::path> partial;
  std::set<fs::path> helpers;
  for (const fs::path& file : files) {
    const std::string text = read_file(file);
    if (!looks_like_rule(file, text)) continue;
    const Digest key = key_of(file, text, files);
    const std::optional<Description> known = memory == nullptr ? std::nullopt : recall(*memory, key);
    const Description description = known ? *known : ask(worker, file);

    rules.push_back(to_rule(file, text, description));
    if (!known && description.error.empty()) rules.back().body = PythonRule{key, encode(description)};
    if (description.is_partial) partial.insert(file);
    helpers.insert(description.helpers.begin(), description.helpers.end());
  }
  std::erase_if(rules,
                [&](const auto& rule) { return partial.contains(rule.file) && helpers.contains(rule.file); });
  return rules;
}

void remember_descriptions(db::Connection& db, std::span<const LoadedRule> rules) {
  for (const LoadedRule& rule : rules) {
    const auto* python = std::get_if<PythonRule>(&rule.body);
    if (python == nullptr || python->new_description.empty()) continue;
    db::store_rule_description(db, rule.info.identifier, rule.version, python->file_key,
                               python->new_description);
  }
}

}  // namespace profdb::rules
