// SARIF 2.1.0, with all that GitHub's code scanning requires.

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <set>

#include "analysis/findings/finding_text.h"
#include "base/digest.h"
#include "base/text.h"
#include "profdb/version.h"
#include "report/escape.h"
#include "report/findings/formats.h"
#include "report/json_values.h"

namespace profdb::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestDescription = 1000;  // GitHub takes 1,024 characters
constexpr std::size_t kMostResults = 25'000;       // and refuses a run with more than these

std::string percent_encoded(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// Code review finds a file by its path in the repository.
std::string uri_of(const std::string& file, const fs::path& source_root) {
  const fs::path below = fs::path(file).lexically_relative(source_root);
  if (!below.empty() && *below.begin() != "..") return percent_encoded(below.string());
  if (file.size() > 2 && std::isalpha(static_cast<unsigned char>(file[0])) != 0 &&
      file.substr(1, 2) == ":/") {
    return "file:///" + file.substr(0, 2) + percent_encoded(file.substr(2));
  }
  return (file.starts_with('/') ? "file://" : "") + percent_encoded(file);
}

/// In a SARIF message, braces stand for arguments unless they are doubled.
Json message_of(std::string_view text) {
  return {{"text", replace_all(replace_all(text, "{", "{{"), "}", "}}")}};
}

Json location_of(const Finding& finding, const MarkedLine& place, const fs::path& source_root) {
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(place.file, source_root);
  location["physicalLocation"]["region"] = {
      {"startLine", place.line}, {"startColumn", 1}, {"endLine", place.line}};
  if (finding.kernel.action) {
    location["logicalLocations"].push_back({{"name", finding.kernel.name},
                                            {"fullyQualifiedName", finding.kernel.demangled_name},
                                            {"kind", "function"}});
  }
  return location;
}

Json result_of(const Finding& finding, const MarkedLine& place, const fs::path& source_root) {
  std::string text =
      fmt::format("{}: {}", subject_of(finding),
                  analysis::readable_message(finding.message + " " + finding.caveat, analysis::Urls::Show));
  if (!place.message.empty() && place.message != finding.message)
    text = analysis::readable_message(place.message) + "\n\n" + text;

  Json result = {{"ruleId", finding.rule},
                 {"level", finding.type == "error" || finding.type == "warning" ? finding.type : "note"},
                 {"message", message_of(text)},
                 {"locations", Json::array({location_of(finding, place, source_root)})},
                 {"properties", {{"run", finding.run}, {"firstSeen", finding.first_seen}}}};
  if (finding.at_stake_ns) result["properties"]["timeAtStakeNs"] = *finding.at_stake_ns;
  if (finding.status == FindingStatus::New) result["baselineState"] = "new";
  if (finding.status == FindingStatus::Persisting) result["baselineState"] = "unchanged";
  return result;
}

/// GitHub follows an alert from build to build by this. So it holds no number, line or folder.
std::string fingerprint_of(const Finding& finding, const MarkedLine& place) {
  Hasher hasher;
  hasher.field(finding.rule)
      .field(finding.title)
      .field(finding.kernel.stable_name)
      .field(finding.kernel.device);
  if (!finding.lines.empty()) hasher.field(split(place.file, '/').back());
  return hasher.digest().hex().substr(0, 16);
}

Json rule_of(const Finding& finding) {
  const std::string description =
      shorten(fmt::format("{}: {} rule {}, which judges a profile of GPU code.", finding.rule_title,
                          finding.author == RuleAuthor::User ? "the project's"
                                                             : fmt::format("{}'s", name_of(finding.author)),
                          finding.rule),
              kLongestDescription);
  const std::string help = fmt::format(
      "{} The alert's message says what it measured and what to change. `profdb findings --rule {} "
      "--verbose` shows the evidence, and when the finding came.",
      description, finding.rule);
  return {{"id", finding.rule},
          {"shortDescription", message_of(shorten(finding.rule_title, kLongestDescription))},
          {"fullDescription", message_of(description)},
          {"help", message_of(help)},
          {"properties", {{"tags", {"performance"}}}}};
}

}  // namespace
}  // namespace profdb::report

std::string profdb::to_sarif(const Findings& findings, const std::filesystem::path& source_root) {
  using namespace report;
  const fs::path root = source_root.empty() || source_root == "." ? fs::current_path() : source_root;
  Json rules = Json::array();
  Json results = Json::array();
  std::set<std::string> described;
  std::map<std::string, int> uses;  // of each fingerprint
  for (const Finding& finding : findings.findings) {
    if (!finding.is_present() || finding.repeats_bottleneck) continue;
    if (described.insert(finding.rule).second) rules.push_back(rule_of(finding));
    for (const MarkedLine& place :
         finding.lines.empty() ? std::vector{finding.fallback_line} : finding.lines) {
      if (results.size() == kMostResults) break;
      Json result = result_of(finding, place, root);
      const std::string fingerprint = fingerprint_of(finding, place);
      result["partialFingerprints"]["primaryLocationLineHash"] =
          fmt::format("{}:{}", fingerprint, ++uses[fingerprint]);
      results.push_back(std::move(result));
    }
  }

  Json run = {{"results", results}};
  run["tool"]["driver"] = {{"name", "profdb"}, {"version", version()}, {"rules", rules}};
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}};
  return log.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}
