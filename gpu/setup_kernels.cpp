#include "gpu/setup_kernels.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

namespace profdb::gpu {

std::string_view setup_kernel_of(std::string_view demangled_name) {
  struct Framework {
    std::string_view name;
    RE2 kernels;
  };
  static const std::array<Framework, 7> kFrameworks{{
      {"PyTorch",
       R"(distribution_elementwise_grid_stride_kernel|\bFillFunctor\b|\belementwise_kernel_with_index|)"
       R"(elementwise_kernel<.*(direct|float16|bfloat16)_copy_kernel_cuda|\brandperm_handle_duplicate_keys)"},
      {"CuPy", R"(^cupy_(random|fill|arange|copy|linspace)\w*)"},
      {"cuRAND", R"(\bgen_sequenced<curandState|\bgenerate_seed_pseudo\b)"},
      {"OpenACC", R"(^__pgi_uacc_cuda_fill)"},
      {"Thrust", R"(\b__uninitialized_fill::functor\b)"},
      {"Kokkos", R"(\bViewValueFunctor<|\binit_lock_arrays?_\w*kernel|\bquery_cuda_kernel_arch\b)"},
      {"CUTLASS", R"(\bBlockForEach<.*\bRandom(Uniform|Gaussian)Func\b)"},
  }};
  const re2::StringPiece name(demangled_name.data(), demangled_name.size());
  for (const Framework& framework : kFrameworks) {
    if (RE2::PartialMatch(name, framework.kernels)) return framework.name;
  }
  return {};
}

std::string warning_about_setup_kernels(std::span<const std::string> demangled_names) {
  static const RE2 kElementwise(R"(\b(vectorized_|unrolled_)?elementwise_kernel<)");
  std::string_view framework;
  for (const std::string& name : demangled_names) {
    const std::string_view its = setup_kernel_of(name);
    if (its.empty() && !RE2::PartialMatch(name, kElementwise)) return {};
    if (framework.empty()) framework = its;
  }
  if (framework.empty()) return {};
  return fmt::format(
      "The wrong kernel was probably profiled: there are only those with which {} sets up data. Select yours "
      "with `ncu -k regex:NAME`, or leave out `-c` to see them all.",
      framework);
}

}  // namespace profdb::gpu
