#include "ingest/input.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "base/fail.h"
#include "base/text.h"

namespace profdb::ingest {
namespace {

namespace fs = std::filesystem;

/// Readers make two passes, which a pipe does not allow.
std::unique_ptr<std::istream> spool(std::istream& pipe) {
  auto copy = nameless_file();
  std::string chunk(std::size_t{64} << 10, '\0');
  while (*copy && pipe.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    copy->write(chunk.data(), pipe.gcount());
  flush_nameless_file(*copy, "copied to");
  return copy;
}

}  // namespace

std::unique_ptr<std::fstream> nameless_file() {
  std::error_code error;
  const fs::path folder = fs::temp_directory_path(error);
  if (error)
    fail(ErrorKind::Storage, "it needs a temporary file, but TMPDIR is not a folder: {}", error.message());
  const fs::path path = folder / ("profdb-" + random_digest().hex());
  auto file =
      std::make_unique<std::fstream>(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  fs::remove(path);
  return file;
}

void flush_nameless_file(std::fstream& file, std::string_view what) {
  if (!file.flush())
    fail(ErrorKind::Storage, "it cannot be {} {}; set TMPDIR to a folder with room", what,
         fs::temp_directory_path().string());
}

Input Input::named(const fs::path& file) {
  if (file == "-") return {spool(std::cin)};
  if (!exists(file)) fail(ErrorKind::NotFound, "no such file or folder");
  if (!is_regular_file(file) && !is_fifo(file)) fail(ErrorKind::BadInput, "not a regular file");
  Input input{std::make_unique<std::ifstream>(file, std::ios::binary), file};
  if (!*input.stream) fail(ErrorKind::BadInput, "{}", std::strerror(errno));
  if (is_fifo(file)) return {spool(*input.stream)};
  if (input.first_bytes(1).empty()) fail(ErrorKind::BadInput, "the file is empty");
  return input;
}

std::string Input::extension() const { return to_lower(path.extension().string()); }

std::string Input::first_bytes(std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(rewound().read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::istream& Input::rewound() const {
  stream->clear();
  return stream->seekg(0);
}

void Input::digest_into(db::ReportInfo& info) const {
  Hasher hasher;
  std::string chunk(std::size_t{64} << 10, '\0');
  info.bytes = 0;
  for (rewound(); stream->read(chunk.data(), std::ssize(chunk)).gcount() > 0; info.bytes += stream->gcount())
    hasher.append(std::string_view(chunk).substr(0, stream->gcount()));
  info.digest = hasher.digest();
}

}  // namespace profdb::ingest
