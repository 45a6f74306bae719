#pragma once

// A launch's instructions and source lines, with what it spent on each.

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "db/objects/object_store.h"
#include "profdb/launch.h"

namespace profdb::analysis {

/// The files that the profiler imported, line by line, under the paths that line tables give them.
using SourceFiles = std::map<std::string, std::vector<std::string>, std::less<>>;

SourceFiles read_source_files(const IAction& action);

enum class Sass { Read, Skip };

/// In their order, the kernel's own first. They are those that have counts or, without counts, those that
/// `nvdisasm` finds in the kernel. Needs no line tables.
std::vector<CodeLine> read_instructions(const IAction& action, const SourceFiles& files, Sass sass);

/// Some lines or instructions of one launch.
struct Listing {
  std::vector<CodeLine> lines;
  std::vector<std::string> notes;  ///< What is missing, and how to collect it.
};

/// Up to `most`, hottest first. Of code that was not run, the second gives all instructions.
Listing hottest_lines(db::ObjectStore& store, ActionId action, std::size_t most);
Listing hottest_instructions(db::ObjectStore& store, ActionId action, std::size_t most);
/// In their order.
Listing all_instructions(db::ObjectStore& store, ActionId action);

/// A sentence about `subject`, such as "This launch", that says why it has none and what to do.
std::string why_no_counts(db::Connection& db, ActionId action, std::string_view subject);
std::string why_no_lines(db::Connection& db, ActionId action, std::string_view subject);
std::string why_no_line_tables(db::Connection& db, ActionId action, std::string_view subject);
std::string why_no_sass(std::string_view subject);

/// "gemm.cu" for "/src/gemm.cu".
std::string_view file_name(std::string_view path);

}  // namespace profdb::analysis
