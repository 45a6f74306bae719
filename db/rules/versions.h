#pragma once

// What is stored about rules themselves. What is written goes into the caller's transaction.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "db/store/connection.h"
#include "profdb/rule.h"

namespace profdb::db {

/// One version of a rule.
struct StoredRule {
  std::string identifier;
  bool is_rerun = false;
  RuleAuthor author = RuleAuthor::User;
  std::string cause;
};

StoredRule read_rule(Connection& db, std::int64_t rule_id);
std::vector<std::string> stored_rule_names(Connection& db);

/// The sections of the rules whose results reports have stored, each with a rule's identifier.
std::vector<std::pair<std::string, std::string>> sections_of_report_rules(Connection& db);

/// The rule_id of each version of a rule that begins with these bytes.
std::map<std::string, std::int64_t> rule_ids(Connection& db, const RuleInfo& rule, const std::string& start);

/// Files all results of one version under another, unless some are filed under that already.
void change_rule_version(Connection& db, std::int64_t rule_id, std::string_view version);

/// Removes the versions of rules that have no results any more.
void erase_unused_rules(Connection& db);

/// Keeps what a rule's file said about itself, for as long as this version of the rule has results.
void store_rule_description(Connection& db, std::string_view identifier, const Digest& version,
                            const Digest& file_key, std::string_view description);

/// What store_rule_description() has kept for a file.
std::vector<std::string> rule_descriptions(Connection& db, const Digest& file_key);

}  // namespace profdb::db
