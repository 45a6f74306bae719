#pragma once

// Everything by which one run's launches are recognised in another.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/kernels/selection.h"
#include "db/store/traits.h"
#include "profdb/subject.h"

namespace profdb::kernels {

/// A model of GPU. Any part can be unknown: a CSV export has only the compute capability.
struct Gpu {
  std::string name;
  std::string compute_capability;
  std::int64_t sm_count = 0;
  /// The machine of a benchmark or the GPU of a trace has no name. It is never taken to be a named one.
  bool is_unnamed = false;
  std::string vendor;

  /// Whether nothing that is known of both differs.
  bool may_be(const Gpu& other) const;
  std::string description() const;
  auto operator<=>(const Gpu&) const = default;
};

struct Shape {
  std::array<std::int64_t, 3> grid{};  ///< Zeros if unknown.
  std::array<std::int64_t, 3> block{};
  std::string_view inputs;  ///< Of an operator: its shapes, as JSON.

  std::string description() const;
  auto operator<=>(const Shape&) const = default;
};

/// What tells apart variants that share a name and a shape, as those of an autotuner do.
struct Variant {
  std::optional<std::int64_t> code_hash;  ///< Of an operator: that of its kernels' names.
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> dynamic_shared_bytes;

  /// Whether the machine code differs; empty where nothing tells.
  std::optional<bool> code_differs_from(const Variant& other) const;
  auto operator<=>(const Variant&) const = default;
};

/// The pointers are to what a MeasurementReader owns, and are equal where their targets are.
struct Identity {
  const KernelName* name = nullptr;
  const Gpu* gpu = nullptr;
  const std::string* nvtx_path = nullptr;
  const std::string* profiler = nullptr;
  const db::Traits* traits = nullptr;  ///< Of its report.
  bool is_range_or_graph = false;
  /// Of a range or graph that has neither a name nor an NVTX path of its own: from 1 in its report. Else 0.
  std::size_t position = 0;
  Shape shape;
  Variant variant;

  auto operator<=>(const Identity&) const = default;
};

/// For people: each has the shortest label that tells it from the others.
std::vector<Subject> describe(std::span<const Identity* const> identities);

}  // namespace profdb::kernels
