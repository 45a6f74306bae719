#include "base/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>
#include <system_error>

#include "base/digest.h"
#include "base/fail.h"

namespace profdb {

namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path, const fs::path& database) : path_(path) {
  std::error_code ignored;
  if (!path.has_filename() || path == "-" || (exists(path, ignored) && !is_regular_file(path, ignored))) {
    fail(ErrorKind::InvalidArgument, "'{}' is not a plain file; name the file to write", path.string());
  }
  target_ = weakly_canonical(absolute(path, ignored), ignored);
  if (target_.empty()) target_ = path;  // opening it will give the cause
  const std::string real = weakly_canonical(absolute(database, ignored), ignored).string();
  for (const char* suffix : {"", "-wal", "-shm"}) {
    if (target_ == real + suffix) {
      fail(ErrorKind::InvalidArgument, "{} is the database, or its log; name another file", path.string());
    }
  }
  temporary_.emplace(target_.parent_path() / (".profdb-" + random_digest().hex() + ".part"));
  file_.reset(std::fopen(temporary_path().c_str(), "wbxe"));
  if (!file_) fail_to_write();
  if (const fs::file_status old = status(target_, ignored); exists(old))
    permissions(temporary_path(), old.permissions(), ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) fail_to_write();
  size_ += bytes.size();
}

std::uint64_t OutputFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
      std::rename(temporary_path().c_str(), target_.c_str()) != 0) {
    fail_to_write();
  }
  return size_;
}

void OutputFile::fail_to_write() const {
  const int cause = errno;
  fail(ErrorKind::Storage, "cannot write {}: {}", path_.string(), std::strerror(cause));
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;
  const bool is_stream = path.string().starts_with("/dev/") && !path.string().starts_with("/dev/shm/");
  if (!is_stream && path != "-" && (is_regular_file(path, ignored) || !exists(path, ignored))) {
    OutputFile whole(path, {});
    whole.write(content);
    whole.commit();
    return;
  }
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (!file) fail(ErrorKind::Storage, "cannot write {}: {}", path.string(), std::strerror(errno));
}

}  // namespace profdb
