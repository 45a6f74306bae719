#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "db/store/writer/records.h"
#include "ingest/ncu/entries.h"
#include "ingest/ncu/metrics.h"

namespace profdb::ingest::ncu {

/// An action, before it is joined with its code.
struct Result {
  db::Action action;
  std::vector<std::uint64_t> module_references;
  /// A kernel's source message: mostly just a reference, but it can be a module.
  std::string_view own_source;
  bool has_all_names = true;
};

/// Decodes kernel, range, command-list and graph results.
class ResultDecoder {
 public:
  explicit ResultDecoder(std::span<const std::string> names) : metrics_(names) {}

  Result decode(const Entry& entry);

 private:
  std::shared_ptr<const db::Section> section(std::string_view message);

  MetricDecoder metrics_;
  std::string last_kept_;  ///< The next result mostly keeps the same fields, which are then compressed once.
  Blob last_blob_;
  std::unordered_map<Digest, std::shared_ptr<const db::Section>, DigestHash> sections_;
};

// The parts of a result, each in the file of its name.

/// The ranges that were open for the launching thread. A report has the stacks of all threads.
std::vector<db::NvtxDomain> decode_nvtx_state(std::string_view message, std::int64_t thread_id);

/// The state as it is kept for export: a program can register thousands of strings, and each state repeats
/// them.
std::string without_unused_strings(std::string_view message);

/// What one rule said while the report was being collected.
/// Adds to `table_styles` the look of each of its tables, which only an export needs.
db::RuleResult decode_rule_result(std::string_view message, std::vector<std::string>& table_styles);

/// Lists the labelled metrics of a section's summary, tables and charts, and keeps its definition whole.
db::Section decode_section(std::string_view message);

}  // namespace profdb::ingest::ncu
