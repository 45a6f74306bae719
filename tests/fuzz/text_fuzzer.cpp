// Any bytes, as a name, filter, query or command line: profdb::Error is the only way to fail.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "db/nvtx/nvtx_pattern.h"
#include "gpu/kernel_name_pattern.h"
#include "gpu/metric_attributes.h"
#include "gpu/ncu_options.h"
#include "gpu/operator.h"
#include "gpu/secrets.h"
#include "gpu/trace_names.h"
#include "profdb/error.h"
#include "sql/tokens.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace profdb;
  const std::string text(data, data + size);

  // Two names that are nearly alike need the longest labels.
  const gpu::KernelName whole = gpu::name_kernel("k", text, "");
  const gpu::KernelName shorter = gpu::name_kernel("k", text.substr(0, size - size / 8), "");
  const std::array names{&whole, &shorter};
  for (const std::string& label : gpu::kernel_labels(names)) gpu::pick_kernels(names, label);
  gpu::pick_kernels(names, text);

  gpu::fold_numbers(text);
  gpu::OperatorTable().find_in_nvtx(text);
  gpu::mask_secrets(text);
  gpu::attributes_of(text);
  gpu::ncu_options_in_effect(text, text);
  sql::with_plain_spaces(text);
  for (const auto token : sql::tokens(text)) sql::unquoted(token);
  try {
    sql::parse_nvtx_pattern(text);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
