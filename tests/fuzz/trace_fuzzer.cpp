// Any bytes, as a trace of the PyTorch profiler: profdb::Error is the only way to fail.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "base/output_file.h"
#include "ingest/pytorch/trace_parser.h"
#include "tests/fuzz/read_all.h"

namespace {

namespace pytorch = profdb::ingest::pytorch;

void parse(const std::filesystem::path& path) {
  try {
    pytorch::TraceFile file(path);
    pytorch::parse_trace(file, [](const pytorch::TraceEvent& /*event*/) {});
  } catch (const profdb::Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto path = std::filesystem::temp_directory_path() / ("profdb-fuzz-" + std::to_string(getpid()));
  profdb::write_file(path, std::string(data, data + size));
  // The whole reader makes a temporary database, which takes far longer than parsing.
  if (size % 32 < 2) {
    read_all([&] { return open_as("pytorch-trace", path, size % 2 == 0); });
  } else {
    parse(path);
  }
  std::filesystem::remove(path);
  return 0;
}
