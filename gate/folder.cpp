#include "gate/folder.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/digest.h"
#include "base/fail.h"
#include "base/option_name.h"

namespace profdb::gating {

std::optional<std::filesystem::path> output_in(const std::filesystem::path& folder) {
  if (std::error_code error; is_empty(folder, error) || error) return std::nullopt;
  const std::vector<std::filesystem::path> entries(std::filesystem::directory_iterator(folder), {});
  return entries.size() == 1 && !entries.front().has_extension() ? entries.front() : folder;
}

// The current folder is the one that a container or a cluster's compute node is most likely to see too.
Folder::Folder(const std::filesystem::path& keep, const std::string& name)
    : path_(absolute(keep.empty() ? std::filesystem::path(".profdb-" + name) : keep)) {
  if (keep.empty()) scratch_.emplace(path_);
  if (std::error_code error; !create_directories(path_, error) && error) {
    fail(ErrorKind::Storage, "cannot make the folder {} for the profiler's files: {}; name another with {}",
         path_.string(), error.message(), option_name("keep"));
  }
}

std::filesystem::path Folder::for_command(bool is_in_a_script) {
  const auto is_special = [&](unsigned char c) {
    return is_in_a_script ? std::isalnum(c) == 0 &&
                                std::string_view("/._-").find(static_cast<char>(c)) == std::string_view::npos
                          : c == '%';
  };
  if (std::ranges::none_of(path_.native(), is_special)) return path_;
  if (!link_) create_directory_symlink(path_, link_.emplace("/tmp/profdb-" + random_digest().hex()).path());
  return link_->path();
}

}  // namespace profdb::gating
