#include "gpu/cubin/listing_cache.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <tuple>
#include <vector>

#include "base/blob.h"
#include "base/output_file.h"
#include "base/process.h"
#include "base/text.h"

namespace profdb::cubin {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMostCachedBytes = 256 << 20;

/// Relative if the user has no cache folder.
fs::path cache_folder() {
  const fs::path given = environment_variable("XDG_CACHE_HOME");
  return (given.is_absolute() ? given : fs::path(environment_variable("HOME")) / ".cache") / "profdb" /
         "sass";
}

void make_room(const fs::path& folder) {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> files;
  for (const fs::directory_entry& file : fs::directory_iterator(folder))
    files.emplace_back(file.last_write_time(), file.file_size(), file.path());
  std::ranges::sort(files, std::greater());
  for (std::uintmax_t bytes = 0; const auto& [time, size, path] : files) {
    bytes += size;
    if (bytes > kMostCachedBytes) fs::remove(path);
  }
}

}  // namespace

std::optional<std::string> cached_listing(const Digest& key) try {
  const fs::path path = cache_folder() / key.hex();
  if (path.is_relative() || !exists(path)) return std::nullopt;
  const std::string stored = read_file(path);
  const std::string_view digest = std::string_view(stored).substr(0, sizeof(Digest));
  std::string listing = decompress(std::string_view(stored).substr(digest.size()));
  if (digest_of(listing).view() != digest) return std::nullopt;
  std::error_code ignored;
  last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return listing;
} catch (const std::exception&) {
  return std::nullopt;
}

void cache_listing(const Digest& key, std::string_view listing) try {
  const fs::path folder = cache_folder();
  if (folder.is_relative()) return;
  create_directories(folder);
  permissions(folder, fs::perms::owner_all);  // it holds the user's code
  const Blob blob = make_blob(listing);
  write_file(folder / key.hex(), std::string(blob.digest.view()) + blob.compressed);
  make_room(folder);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is made again the next time
}

}  // namespace profdb::cubin
