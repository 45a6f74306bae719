#pragma once

#include <vector>

#include "db/store/writer/records.h"
#include "gpu/cubin/cubin.h"
#include "gpu/cubin/disassembly.h"
#include "gpu/cubin/kernel_resources.h"

namespace profdb::ingest::compiled {

/// An action for each of the kernels. `listing` is null where their code could not be disassembled.
std::vector<db::Action> describe_kernels(const cubin::Cubin& cubin,
                                         std::span<const cubin::KernelResources> kernels,
                                         const cubin::Disassembly* listing);

}  // namespace profdb::ingest::compiled
