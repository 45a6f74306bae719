#pragma once

// The cubins of an object file, a library or a program.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/leftovers.h"
#include "ingest/input.h"

namespace profdb::ingest::compiled {

bool is_cubin(const Input& input);

/// Whether it begins like a file that can hold cubins.
bool is_binary(const Input& input);

/// Reads all of it, but needs no tool.
bool has_gpu_code(const Input& input);

/// Runs `cuobjdump` from PATH, and keeps what that extracts in a temporary folder.
class Extraction {
 public:
  explicit Extraction(const std::filesystem::path& file);

  /// In the file's order; empty at the end.
  std::optional<std::string> next();

  double progress() const { return static_cast<double>(next_) / static_cast<double>(names_.size()); }

 private:
  std::string cuobjdump(const std::string& script, const std::string& selection) const;
  void extract_namesakes(const std::string& name);

  std::filesystem::path file_;
  TemporaryPath folder_;
  std::vector<std::string> names_;
  std::size_t next_ = 0;
};

}  // namespace profdb::ingest::compiled
