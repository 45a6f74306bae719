#include "db/rules/versions.h"

namespace profdb::db {

StoredRule read_rule(Connection& db, std::int64_t rule_id) {
  return db
      .row<StoredRule, 4>("SELECT identifier, origin = 'rerun', author, cause FROM _rules WHERE rule_id = ?",
                          rule_id)
      .value_or(StoredRule());
}

std::vector<std::string> stored_rule_names(Connection& db) {
  return db.list<std::string>("SELECT DISTINCT identifier FROM _rules");
}

std::vector<std::pair<std::string, std::string>> sections_of_report_rules(Connection& db) {
  return db.rows<std::pair<std::string, std::string>, 2>(
      "SELECT DISTINCT section, identifier FROM _rules WHERE origin = 'report' AND section <> ''");
}

std::map<std::string, std::int64_t> rule_ids(Connection& db, const RuleInfo& rule, const std::string& start) {
  const std::string end = start + std::string(3 * sizeof(Digest), '\xff');
  return db.map<std::string, std::int64_t>(R"(
      SELECT version, rule_id FROM _rules
      WHERE (identifier, title, section, origin) = (?, ?, ?, 'rerun') AND version BETWEEN ? AND ?)",
                                           rule.identifier, rule.title, rule.section, BlobView{start},
                                           BlobView{end});
}

void change_rule_version(Connection& db, std::int64_t rule_id, std::string_view version) {
  db.execute("UPDATE OR IGNORE _rules SET version = ? WHERE rule_id = ?", BlobView{version}, rule_id);
}

void erase_unused_rules(Connection& db) {
  db.execute(R"(
      DELETE FROM _rules
      WHERE rule_id NOT IN (SELECT rule_id FROM _rule_results) AND rule_id NOT IN (SELECT rule_id FROM _run_findings))");
  db.execute("DELETE FROM _rule_descriptions WHERE rule_id NOT IN (SELECT rule_id FROM _rules)");
}

void store_rule_description(Connection& db, std::string_view identifier, const Digest& version,
                            const Digest& file_key, std::string_view description) {
  db.execute("DELETE FROM _rule_descriptions WHERE file_key = ?", file_key);
  db.execute(R"(
      INSERT INTO _rule_descriptions (rule_id, file_key, description)
      SELECT rule_id, ?, ? FROM _rules WHERE identifier = ? AND version = ?)",
             file_key, BlobView{description}, identifier, version);
}

std::vector<std::string> rule_descriptions(Connection& db, const Digest& file_key) {
  return db.list<std::string>("SELECT description FROM _rule_descriptions WHERE file_key = ?", file_key);
}

}  // namespace profdb::db
