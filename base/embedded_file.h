#pragma once

#include <span>
#include <string_view>

namespace profdb {

/// A text file compiled into the program by profdb_embed() in cmake/targets.cmake.
struct EmbeddedFile {
  std::string_view path;  ///< Relative to the folder of its layer.
  std::string_view text;
};

}  // namespace profdb
