#pragma once

// How people name kernels: the text that they type, and the labels that commands print.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/kernel_name.h"

namespace profdb::gpu {

/// How closely a text names a kernel, from worst to best.
enum class Fit { None, Wildcard, Name, WholeSignature };

/// A function name, signature, symbol, stable name or label. It may leave out namespaces, parameters or both,
/// and be in any demangler's spelling. `*` stands for any text, as does the `…` of a shortened name. The
/// details behind a label, as in "gemm [grid 64, block 256]", are passed over.
class KernelPattern {
 public:
  explicit KernelPattern(std::string_view text);

  Fit fit(const KernelName& name) const;

 private:
  struct Reading {
    std::string text;
    std::string spelled;
    std::string operator_name;  ///< Unless it is empty, only for the kernels of this operator.
  };
  std::vector<Reading> readings_;
};

/// The positions of the names that fit a text best. So "f(float *)" picks that overload alone, although its
/// `*` could stand for more parameters.
std::vector<std::size_t> pick_kernels(std::span<const KernelName* const> names, std::string_view text);

/// For each name, a short text that tells it from the others and that picks it again: the function name, with
/// as much of the rest as that takes. A wrapper such as CUTLASS's `Kernel` always says what it wraps. Names
/// that are spelled alike get the same label. That of a traced kernel is its operator, and only where that
/// has several kernels goes on like this: "aten::addmm: splitKreduce_kernel".
std::vector<std::string> kernel_labels(std::span<const KernelName* const> names);

}  // namespace profdb::gpu
