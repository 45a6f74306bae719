#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/digest.h"

namespace profdb {

/// Bulky content (a cubin, a source file) in the form that a database keeps: once, compressed with zstd.
struct Blob {
  Digest digest;           ///< Of the original bytes.
  std::uint64_t size = 0;  ///< Of the original bytes.
  std::string compressed;
};

Blob make_blob(std::string_view content);

/// The original bytes of `Blob::compressed`. Throws where they are damaged.
std::string decompress(std::string_view compressed);

}  // namespace profdb
