#pragma once

// One reader for the file of each tool.

#include <filesystem>
#include <istream>
#include <vector>

#include "ingest/benchmark/document.h"
#include "ingest/benchmark/results.h"
#include "profdb/ingest.h"

namespace profdb::ingest::benchmark {

/// `file` is where the document came from, or empty. Its samples lie beside it.
Suite read_nvbench(const Node& root, const std::filesystem::path& file);
Suite read_google(const Node& root);
Suite read_pytest(const Node& root);

// Those of github-action-benchmark.
Suite read_custom(const Node& root);
std::vector<Suite> read_history(const Node& root);

/// Whether a text begins like a CSV of results.
bool is_table(std::string_view start, bool needs_units);
/// Several where it has a column of runs or commits.
std::vector<Suite> read_table(std::istream& text, const IngestOptions& options);

/// Of one of Google Benchmark's names: "median" for "gemm/8_median", and empty for a repetition.
std::string_view aggregate_in(std::string_view name);

}  // namespace profdb::ingest::benchmark
