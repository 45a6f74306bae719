// Any bytes, as a trace of the PyTorch profiler: profdb::Error is the only way to fail.

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "base/output_file.h"

#include "tests/fuzz/read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto path = std::filesystem::temp_directory_path() / ("profdb-fuzz-" + std::to_string(getpid()));
  profdb::write_file(path, std::string(data, data + size));
  read_all([&] { return open_as("pytorch-trace", path, size % 2 == 0); });
  std::filesystem::remove(path);
  return 0;
}
