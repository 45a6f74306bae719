#include "gpu/operator_arguments.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"

namespace profdb::gpu {
namespace {

using Json = nlohmann::json;

/// An empty array for anything else, and for what lies deeper than the shapes of a list of tensors.
Json array_in(std::string_view text) {
  constexpr int kDeepest = 4;
  bool is_too_deep = false;
  const auto check_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    is_too_deep |= depth > kDeepest;
    return !is_too_deep;
  };
  Json array = text.empty() ? Json() : Json::parse(text, check_depth, /*allow_exceptions=*/false);
  return array.is_array() && !is_too_deep ? array : Json::array();
}

std::vector<double> sizes_in(const Json& list) {
  std::vector<double> sizes;
  if (!list.is_array()) return sizes;
  for (const Json& size : list) {
    if (!size.is_number() || size.get<double>() < 0) return {};
    sizes.push_back(size.get<double>());
  }
  return sizes;
}

}  // namespace

ElementType element_type(std::string_view spelled) {
  // The first that the name contains.
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, ElementType>>({
      {"complex", {}},
      {"list", {}},
      {"float4", {}},
      {"bfloat16", {"bf16", 2}},
      {"half", {"fp16", 2}},
      {"float8", {"fp8", 1}},
      {"float", {"fp32", 4}},
      {"double", {"fp64", 8}},
      {"long", {"int64", 8}},
      {"short", {"int16", 2}},
      {"int8", {"int8", 1}},
      {"int", {"int32", 4}},
      {"char", {"int8", 1}},
      {"byte", {"int8", 1}},
      {"bool", {"bool", 1}},
  });
  const std::string name = to_lower(spelled);
  const auto* found = std::ranges::find_if(kTypes, [&](const auto& it) { return contains(name, it.first); });
  return found == kTypes.end() ? ElementType() : found->second;
}

double Tensor::elements(std::size_t first_axis) const {
  double product = 1;
  for (std::size_t axis = first_axis; axis < sizes.size(); ++axis) product *= sizes[axis];
  return product;
}

double Tensor::stored_elements() const {
  double product = 1;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis)
    product *= !strides.empty() && strides[axis] == 0 ? std::min(1.0, sizes[axis]) : sizes[axis];
  return product;
}

OperatorArguments::OperatorArguments(const OperatorInputs& inputs) {
  const Json shapes = array_in(inputs.shapes);
  const Json types = array_in(inputs.types);
  const Json strides = array_in(inputs.strides);
  if (!shapes.empty()) shapes_ = json_text(shapes);
  if (!types.empty()) types_ = json_text(types);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    Tensor& tensor = tensors_.emplace_back(Tensor{.sizes = sizes_in(shapes[i])});
    if (i < strides.size()) tensor.strides = sizes_in(strides[i]);
    if (tensor.strides.size() != tensor.sizes.size()) tensor.strides.clear();
    if (i < types.size() && types[i].is_string()) tensor.type = element_type(types[i].get<std::string>());
  }
  for (const Json& value : array_in(inputs.values))
    values_.push_back(value.is_string() ? value.get<std::string>() : "");
}

const Tensor& OperatorArguments::operator[](std::size_t index) const {
  static const Tensor kScalar;
  return index < tensors_.size() ? tensors_[index] : kScalar;
}

std::vector<double> OperatorArguments::numbers(std::size_t index) const {
  static const RE2 kWord(R"((True|False|-?\d{1,15}))", RE2::Latin1);
  std::vector<double> numbers;
  re2::StringPiece rest = index < values_.size() ? values_[index] : re2::StringPiece();
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);)
    numbers.push_back(word == "True" ? 1 : word == "False" ? 0 : std::stod(word));
  return numbers;
}

std::optional<bool> OperatorArguments::flag(std::size_t index) const {
  const std::vector<double> values = numbers(index);
  return values.size() == 1 ? std::optional(values[0] != 0) : std::nullopt;
}

}  // namespace profdb::gpu
