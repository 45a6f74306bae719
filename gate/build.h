#pragma once

// The runs that a gate makes of one build.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/sides/branch.h"
#include "gate/folder.h"
#include "gate/origin.h"
#include "profdb/gate.h"

namespace profdb::gating {

/// Why an attempt added no run.
class NotMeasured : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A name for a gate's runs, which jobs that each have a copy of the database do not choose twice. Otherwise
/// the copies could not be merged.
std::string unique_name(const Origin& origin);

class Build {
 public:
  enum class Role : std::uint8_t { Candidate, Baseline };

  /// Its runs are called `name` and a number. The references must outlive the object.
  Build(Role role, std::string name, Origin origin, const Database& database, const GateOptions& options,
        Folder& folder);

  /// Profiles the build and stores a run. False if the files are those of an earlier attempt, byte for byte.
  /// Throws NotMeasured, also for files that belong to the other side or to another commit.
  bool measure(const Profile& profile, const analysis::Commits& other_side);

  /// Gives the new runs their commit, their branch and these tags, from which moment they can be a baseline.
  void publish(std::string_view outcome, std::map<std::string, std::string> tags);

  Side side() const;
  std::size_t attempts() const { return attempts_; }

 private:
  std::vector<IngestResult> ingest(const std::filesystem::path& folder, const std::string& run) const;
  bool adopt(const IngestResult& known, const analysis::Commits& other_side);

  Role role_;
  std::string name_;
  Origin origin_;
  const Database& database_;
  db::Connection& db_;
  const GateOptions& options_;
  Folder& folder_;
  std::size_t attempts_ = 0;
  analysis::Runs runs_;
  std::vector<std::string> new_runs_;  ///< Those that were not in the database before.
};

}  // namespace profdb::gating
