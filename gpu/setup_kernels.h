// The kernels with which a framework makes a program's inputs. They run first, so `ncu -c 1` catches one.

#pragma once

#include <span>
#include <string>
#include <string_view>

namespace profdb::gpu {

/// The framework, such as "PyTorch", if the kernel makes random numbers, fills, or converts its data. Else
/// empty.
std::string_view setup_kernel_of(std::string_view demangled_name);

/// A sentence for a report whose kernels are all of that kind, or do no more than scale such data. Else
/// empty.
std::string warning_about_setup_kernels(std::span<const std::string> demangled_names);

}  // namespace profdb::gpu
