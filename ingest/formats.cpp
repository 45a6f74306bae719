// Which reader a file needs.

#include "base/fail.h"
#include "ingest/ncu/ncu_reader.h"
#include "ingest/reader.h"

namespace profdb::ingest {

std::unique_ptr<Reader> open_reader(const std::filesystem::path& path, const IngestOptions& options) {
  if (!exists(path)) fail(ErrorKind::NotFound, "no such file or folder");
  if (!is_regular_file(path)) fail(ErrorKind::BadInput, "not a regular file");
  if (file_size(path) == 0) fail(ErrorKind::BadInput, "the file is empty");
  return ncu::open_report(path, options.partial);
}

bool is_input_file(const std::filesystem::path& path) {
  // macOS leaves "._NAME" beside each file that it copies to a foreign disk.
  if (path.filename().string().starts_with("._")) return false;
  return ncu::has_report_extension(path) || ncu::is_report(path);
}

}  // namespace profdb::ingest
