#pragma once

// The protobuf messages of a Nsight Compute report, made from what a database keeps. ingest/ncu reads them.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/output_file.h"
#include "base/protobuf.h"
#include "db/objects/archived.h"
#include "profdb/nvrules.h"

namespace profdb::report::ncu {

using protobuf::Encoder;

/// A result names its metrics by their position in the report's string table, to which each block may add.
class NameTable {
 public:
  std::size_t index_of(const std::string& name);
  /// The table of the names that were added since the last call.
  std::string take_new() { return new_.take(); }

 private:
  std::map<std::string, std::size_t> indices_;
  Encoder new_;
};

Encoder encode_value(const Value& value);

/// `action` and `archived` are two views of one launch. A module's reference is its id.
std::string encode_result(const IAction& action, const db::ArchivedAction& archived, NameTable& names);

std::string encode_module(std::int64_t id, const db::ArchivedModule& module);

/// For a launch whose state is not among its kept fields.
std::string encode_nvtx_state(const INvtxState& state, std::int64_t thread_id);

/// `table_styles` has the look of each of their tables in turn, or is empty.
std::vector<std::string> encode_rule_results(const std::vector<db::RuleResult>& results,
                                             const std::vector<std::string_view>& table_styles);

/// Where the report's own description of the machine was not kept, the GPU of `first` stands in for it.
std::string encode_session(const db::ArchivedReport& report, const IAction& first);

/// The whole file: the session details of `report`, then a block for each launch, after those of its modules
/// that the file does not have yet.
void write_report(OutputFile& file, const db::ArchivedReport& report,
                  std::span<const db::ActionRef> launches);

}  // namespace profdb::report::ncu
