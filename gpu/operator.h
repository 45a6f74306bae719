// A PyTorch operator with its inputs, and the work that they ask for.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_map.h"

namespace profdb::gpu {

/// The numbers are stored in databases.
enum class OperatorKind : std::uint8_t {
  Other,
  Matrix,
  Convolution,
  Attention,
  Normalisation,
  Elementwise,
  Copy,
  Collective
};

std::string_view name_of(OperatorKind kind);

/// The view `operator_times` describes the fields. Empty text means unknown.
struct Operator {
  std::string name;
  std::string shapes;
  std::string types;
  OperatorKind kind = OperatorKind::Other;
  std::string precision;
  std::optional<double> flops;
  std::optional<double> bytes;
  bool is_unaligned = false;  ///< Of a matrix product: some rows do not begin at a multiple of 16 bytes.
  // Of an elementwise operator. These two are not stored.
  double elements = 0;  ///< In its result.
  double accesses = 0;  ///< The elements that it reads or writes.

  bool multiplies_matrices() const { return kind >= OperatorKind::Matrix && kind <= OperatorKind::Attention; }
};

/// Four JSON arrays with an entry for each argument, as PyTorch writes them. Any may be empty.
struct OperatorInputs {
  std::string_view shapes;   ///< [[512], [141, 512], []]
  std::string_view types;    ///< ["float", "c10::Half", "Scalar"]
  std::string_view strides;  ///< [[1], [512, 1], []]
  std::string_view values;   ///< ["", "", "[2, 2]"]
};

Operator describe_operator(std::string_view name, const OperatorInputs& inputs);

/// Gives operators with equal inputs one object.
class OperatorTable {
 public:
  /// Once the distinct inputs pass kMostBytes, a new operator comes without its own.
  std::shared_ptr<const Operator> find(std::string_view name, OperatorInputs inputs = {});
  /// From a range of torch.autograd.profiler.emit_nvtx(); null for any other:
  ///   aten::mm, seq = 7, op_id = 21, sizes = [[64, 32], [32, 8]], input_op_ids = [(18,0), (20,0)]
  std::shared_ptr<const Operator> find_in_nvtx(std::string_view range);

  bool is_full() const { return bytes_ > kMostBytes; }
  static constexpr std::size_t kMostBytes = std::size_t{128} << 20;

 private:
  TextMap<OperatorKind> kinds_;
  TextMap<std::shared_ptr<const Operator>> operators_;
  std::string key_;
  std::size_t bytes_ = 0;
};

/// The Python code that called an operator. The view `operator_times` describes the fields.
struct CallSite {
  std::string module;
  std::string file;
  std::int64_t line = 0;
  std::string function;

  /// "model.py:31", or empty.
  std::string source() const { return file.empty() ? "" : file + ':' + std::to_string(line); }
};

/// One exchange between ranks. The view `collectives` describes the fields.
struct Collective {
  std::string name;
  std::string group;
  std::optional<std::int64_t> group_size;
  std::optional<std::int64_t> bytes;

  auto operator<=>(const Collective&) const = default;
};

}  // namespace profdb::gpu
