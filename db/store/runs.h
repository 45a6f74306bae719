#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "db/store/connection.h"
#include "profdb/ids.h"
#include "profdb/run_options.h"

namespace profdb::db {

/// Joins or creates the run that `options` describe, inside the caller's transaction. Where they give no
/// name, the run is new and named `default_name`, made unique: "profile", "profile-2".
RunId open_run(Connection& db, const RunOptions& options, std::string_view default_name,
               std::optional<std::int64_t> default_unix_time);

/// Gives the run the commit, branch and tags of `facts` that it does not have yet.
void complete_run(Connection& db, RunId run, const RunOptions& facts);

/// 0 for "latest", and 2 for "latest~2". Nothing for any other text.
std::optional<std::int64_t> steps_before_latest(std::string_view name);

/// The run with this name, else with this id, else for "latest" the newest and for "latest~1" the one before.
/// Otherwise throws, with the names that may have been meant.
RunId find_run(Connection& db, std::string_view name);

std::string run_name(Connection& db, RunId run);

std::optional<std::string> find_tag(Connection& db, RunId run, std::string_view key);
/// Adds or replaces a tag, inside the caller's transaction.
void set_tag(Connection& db, RunId run, std::string_view key, std::string_view value);

}  // namespace profdb::db
