#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/operator.h"

namespace profdb::gpu {

struct ElementType {
  std::string_view name;  ///< "bf16"; empty if unknown.
  double bytes = 0;
};

/// From either spelling of a trace: "c10::BFloat16" or "BFloat16", "long int" or "Long".
ElementType element_type(std::string_view spelled);

/// One argument of an operator. A scalar has no sizes.
struct Tensor {
  std::vector<double> sizes;
  std::vector<double> strides;  ///< Empty if unknown.
  ElementType type;

  /// The product of the sizes, from this axis on.
  double elements(std::size_t first_axis = 0) const;
  /// Without those that broadcasting repeats.
  double stored_elements() const;
  /// Axis 0 is the last one.
  double from_end(std::size_t axis) const { return sizes.at(sizes.size() - 1 - axis); }
};

/// The inputs of an operator, parsed. What is not as PyTorch writes it counts as unknown.
class OperatorArguments {
 public:
  explicit OperatorArguments(const OperatorInputs& inputs);

  /// As JSON without spaces.
  const std::string& shapes() const { return shapes_; }
  const std::string& types() const { return types_; }

  std::size_t count() const { return tensors_.size(); }
  /// Past the last one, a scalar.
  const Tensor& operator[](std::size_t index) const;
  /// An argument such as "[2, 2]", "1" or "[True, False]"; empty if the trace lacks it.
  std::vector<double> numbers(std::size_t index) const;
  std::optional<bool> flag(std::size_t index) const;

 private:
  std::string shapes_;
  std::string types_;
  std::vector<Tensor> tensors_;
  std::vector<std::string> values_;
};

}  // namespace profdb::gpu
