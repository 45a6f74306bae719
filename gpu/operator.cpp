#include "gpu/operator.h"

#include <re2/re2.h>

#include <array>

#include "base/text.h"
#include "gpu/operator_work.h"

namespace profdb::gpu {

std::string_view name_of(OperatorKind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"other", "matrix", "convolution", "attention", "normalisation", "elementwise", "copy", "collective"});
  return static_cast<std::size_t>(kind) < kNames.size() ? kNames.at(static_cast<std::size_t>(kind)) : "other";
}

Operator describe_operator(std::string_view name, const OperatorInputs& inputs) {
  const OperatorArguments arguments(inputs);
  Operator it{.name = std::string(name),
              .shapes = arguments.shapes(),
              .types = arguments.types(),
              .kind = kind_of_operator(name)};
  add_work(it, arguments);
  return it;
}

std::shared_ptr<const Operator> OperatorTable::find(std::string_view name, OperatorInputs inputs) {
  // Values such as a learning rate or an index differ in every call, so only those that matter are kept.
  auto named = kinds_.find(name);
  if (named == kinds_.end()) {
    bytes_ += name.size();
    named = kinds_.emplace(name, kind_of_operator(name)).first;
  }
  const OperatorKind kind = named->second;
  if (kind != OperatorKind::Convolution && kind != OperatorKind::Attention) inputs.values = {};
  if (kind == OperatorKind::Other) inputs.strides = {};

  key_.clear();
  for (const std::string_view part : {name, inputs.shapes, inputs.types, inputs.strides, inputs.values})
    (key_ += part) += '\0';
  if (const auto known = operators_.find(key_); known != operators_.end()) return known->second;
  if (is_full() && key_.size() > name.size() + 5) return find(name);
  bytes_ += 2 * key_.size() + sizeof(Operator);
  return operators_[key_] = std::make_shared<const Operator>(describe_operator(name, inputs));
}

std::shared_ptr<const Operator> OperatorTable::find_in_nvtx(std::string_view range) {
  const std::size_t end = range.find(", ");
  if (end == std::string_view::npos) return nullptr;
  const std::string_view name = range.substr(0, end);
  const std::string_view rest = range.substr(end);
  if (!rest.starts_with(", seq = ") && !rest.starts_with(", op_id = ") && !rest.starts_with(", sizes = "))
    return nullptr;
  // The program's own annotations get the same ending.
  if (!contains(name, "::") && !contains(name, "Backward") && !name.starts_with("triton_") &&
      kind_of_operator(name) == OperatorKind::Other) {
    return nullptr;
  }
  static const RE2 kSizes(R"(, sizes = (\[[\[\]\d, ]*\]))", RE2::Latin1);
  re2::StringPiece sizes;
  RE2::PartialMatch(re2::StringPiece(rest.data(), rest.size()), kSizes, &sizes);
  return find(name, {.shapes = {sizes.data(), sizes.size()}});
}

}  // namespace profdb::gpu
