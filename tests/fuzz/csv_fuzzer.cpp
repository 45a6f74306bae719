// Any bytes, as what Nsight Compute, a benchmark tool or ptxas prints: profdb::Error is the only way to fail.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <sstream>
#include <string>

#include "ingest/format.h"
#include "tests/fuzz/read_all.h"

namespace {

void read(const std::string& text) {
  const profdb::IngestOptions options{.partial = text.size() % 2 == 0};
  read_all([&] {
    profdb::ingest::Input input{std::make_unique<std::istringstream>(text)};
    const auto open = format_of(input).open;
    return open(std::move(input), options);
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  read(text);
  // Below a header, the bytes reach every kind of cell without the fuzzer having to guess the column names.
  read(
      "ID,Kernel Name,Metric Name,Metric Unit,Metric Value,t:Push/Pop_Range:,i:Start/Stop_Range:,Grid "
      "Size,CC,"
      "Rule Name,Estimated Speedup\n" +
      text);
  read("ID,Kernel Name,gpu__time_duration.sum,launch__grid_size\n,,us,\n" + text);
  read("ID,0\nDemangled Name,k\n" + text);
  read("  k, Context 1, Stream 7\n    Section: S\n    ---- ---- ----\n" + text);
  read("name,size,value,unit\n" + text);
  read(R"({"context": {"num_cpus": 1}, "benchmarks": [)" + text);
  read("ptxas info : Compiling entry function 'k' for 'sm_80'\n" + text);
  return 0;
}
