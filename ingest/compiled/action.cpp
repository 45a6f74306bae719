#include "ingest/compiled/action.h"

#include <fmt/format.h>

#include "base/process.h"
#include "base/text.h"
#include "gpu/code_metrics.h"
#include "gpu/function_name.h"
#include "gpu/kernel_name_spelling.h"
#include "gpu/occupancy.h"

namespace profdb::ingest::compiled {

namespace {

/// The C++ library gives up on a symbol of over 1,024 characters, as CUTLASS has them. Without c++filt, which
/// comes with every compiler, such a kernel keeps its symbol as its name.
std::string signature_of(const std::string& symbol) {
  std::string signature = gpu::fullest_signature(symbol, symbol, symbol);
  if (!signature.starts_with("_Z")) return signature;
  const ProcessResult result =
      run_process({"c++filt", "--no-recurse-limit", "--no-verbose"}, {.input = signature});
  return result.succeeded() && !trim(result.output).empty() ? std::string(trim(result.output)) : signature;
}

}  // namespace

db::Action action_of(int architecture, const cubin::KernelResources& kernel) {
  const std::string& symbol = kernel.mangled_name;
  const std::string signature = signature_of(symbol);
  db::Action action{
      .workload = db::Workload::Compiled,
      .name = std::string(gpu::function_name(signature)),
      .demangled_name = signature,
      .mangled_name = symbol,
      .device = std::make_shared<db::Device>(db::Device{.vendor = db::kNvidia,
                                                        .name = fmt::format("sm_{}", architecture),
                                                        .major = architecture / 10,
                                                        .minor = architecture % 10}),
      .resources = {.registers = kernel.registers, .static_shared_bytes = kernel.shared}};
  add_metric(action, gpu::code::kStack, kernel.stack);
  add_metric(action, gpu::code::kLocal, kernel.local);
  add_metric(action, gpu::code::kConstant, kernel.constant);
  add_metric(action, gpu::code::kModuleConstant, kernel.module_constant);
  if (kernel.launch_bound) add_metric(action, gpu::code::kLaunchBound, *kernel.launch_bound);
  const gpu::BlockNeeds block{kernel.launch_bound.value_or(gpu::kAssumedBlockSize), kernel.registers,
                              kernel.shared};
  if (const auto occupancy = gpu::theoretical_occupancy(architecture, block))
    add_metric(action, gpu::code::kOccupancy, *occupancy);
  return action;
}

void add_metric(db::Action& action, std::string_view name, Value value) {
  action.metrics.push_back({.name = name,
                            .value = std::move(value),
                            .unit = gpu::code::unit_of(name),
                            .better = gpu::code::better_of(name)});
}

}  // namespace profdb::ingest::compiled
