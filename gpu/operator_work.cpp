#include "gpu/operator_work.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>

#include "base/text.h"

namespace profdb::gpu {
namespace {

using Arguments = OperatorArguments;

struct WorkModel {
  OperatorKind kind = OperatorKind::Other;
  std::function<void(Operator&, const Arguments&)> apply;
};

void set_work(Operator& it, ElementType type, double flops, double elements) {
  it.precision = type.name;
  it.flops = flops;
  if (type.bytes > 0) it.bytes = elements * type.bytes;
}

/// Without strides, rows are taken to lie side by side.
double row_length(const Tensor& matrix) {
  const std::vector<double>& strides = matrix.strides;
  return strides.empty() ? matrix.from_end(0) : std::max(strides.back(), strides[strides.size() - 2]);
}

/// The factors are at `first`; before them stands what is added. A result can be wider than its factors.
WorkModel matrix_product(std::size_t first, double result_bytes = 0) {
  return {OperatorKind::Matrix, [=](Operator& it, const Arguments& in) {
            const Tensor& a = in[first];
            const Tensor& b = in[first + 1];
            if (a.sizes.size() < 2 || b.sizes.empty() || a.from_end(0) == 0) return;
            const double columns = b.sizes.size() == 1 ? 1 : b.from_end(0);
            const double result = a.elements() / a.from_end(0) * columns;
            set_work(it, a.type, 2 * a.elements() * columns + (first > 0 ? result : 0),
                     a.stored_elements() + b.stored_elements() + result +
                         (first > 0 ? in[0].stored_elements() : 0));
            if (!it.bytes) return;
            *it.bytes += result * std::max(0.0, result_bytes - a.type.bytes);
            // A product with a vector uses no tensor cores.
            if (columns == 1 || a.from_end(0) == 1 || a.from_end(1) == 1) return;
            for (const double length : {row_length(a), row_length(b), columns})
              it.is_unaligned |= std::fmod(length * a.type.bytes, 16) != 0;
          }};
}

/// (input, weight, bias, stride, padding, dilation, transposed, output_padding, groups)
void convolution(Operator& it, const Arguments& in) {
  const Tensor& input = in[0];
  const Tensor& weight = in[1];
  const std::optional<bool> is_transposed = in.flag(6);
  if (input.sizes.size() < 3 || input.sizes.size() != weight.sizes.size() || !is_transposed) return;
  const auto setting = [&](std::size_t index, std::size_t axis, double usual) {
    const std::vector<double> values = in.numbers(index);
    return values.empty() ? usual : values[std::min(axis, values.size() - 1)];
  };
  double result = input.sizes[0] * (*is_transposed ? weight.sizes[1] * setting(8, 0, 1) : weight.sizes[0]);
  for (std::size_t axis = 0; axis + 2 < input.sizes.size(); ++axis) {
    const double size = input.sizes[axis + 2];
    const double stride = std::max(1.0, setting(3, axis, 1));
    const double lost = setting(5, axis, 1) * (weight.sizes[axis + 2] - 1) - 2 * setting(4, axis, 0);
    result *= std::max(0.0, *is_transposed ? (size - 1) * stride + lost + setting(7, axis, 0) + 1
                                           : std::floor((size - lost - 1) / stride) + 1);
  }
  set_work(it, input.type, 2 * (*is_transposed ? input.elements() : result) * weight.elements(1),
           input.elements() + weight.elements() + result);
}

/// (gradient, input, weight, ..., transposed at 7, ..., the wanted gradients at 10). The gradient of the
/// input and that of the weight are each as much work as the forward pass.
void convolution_backward(Operator& it, const Arguments& in) {
  if (in[2].sizes.size() < 3) return;
  const std::vector<double> wanted = in.numbers(10);
  const double passes = wanted.size() == 3 ? wanted[0] + wanted[1] : 2;
  set_work(it, in[1].type, passes * 2 * in[in.flag(7) == true ? 1 : 0].elements() * in[2].elements(1),
           passes * (in[0].elements() + in[1].elements() + in[2].elements()));
}

/// Where an attention operator has its arguments. 0 stands for none.
struct AttentionLayout {
  std::size_t query = 0;  ///< Keys and values follow. It is 1 in a backward pass.
  std::size_t causal = 0;
  std::size_t bias = 0;
  std::size_t window = 0;  ///< How many keys a query sees to its left, and then to its right; -1 for all.
  std::size_t length_axis = 2;
};

/// The share of all keys that a query sees on average, where there are as many of each.
double visible_share(const Arguments& in, const AttentionLayout& at, double keys) {
  std::vector<double> window = at.window > 0 ? in.numbers(at.window) : std::vector<double>();
  if (window.size() == 1) std::ranges::copy(in.numbers(at.window + 1), std::back_inserter(window));
  window.resize(2, -1);
  if (in.flag(at.causal) == true) window[1] = 0;
  double share = 0;
  for (const double side : window) {
    const double reach = side < 0 || side >= keys ? 1 : side / keys;
    share += reach - reach * reach / 2;
  }
  return share;
}

/// A backward pass does five products in place of two.
WorkModel attention(AttentionLayout at) {
  return {OperatorKind::Attention, [=](Operator& it, const Arguments& in) {
            const Tensor& query = in[at.query];
            const Tensor& key = in[at.query + 1];
            const Tensor& value = in[at.query + 2];
            if (query.sizes.size() != 4 || key.sizes.size() != 4 || value.sizes.size() != 4) return;
            const double rows = query.sizes[0] * query.sizes[1] * query.sizes[2];
            const double keys = key.sizes[at.length_axis];
            double flops = 2 * rows * keys * (query.sizes[3] + value.sizes[3]);
            if (keys == query.sizes[at.length_axis]) flops *= visible_share(in, at, keys);
            const double elements =
                query.elements() + key.elements() + value.elements() + rows * value.sizes[3];
            const double bias = at.bias > 0 && !in[at.bias].sizes.empty() ? in[at.bias].stored_elements() : 0;
            const bool is_forward = at.query == 0;
            set_work(it, query.type, is_forward ? flops : 2.5 * flops,
                     (is_forward ? elements : 2 * elements) + bias);
          }};
}

/// As PyTorch promotes types: reals before integers before flags, then tensors before single numbers.
ElementType result_type(const Arguments& in, std::size_t operands) {
  const auto rank = [](const Tensor& it) {
    const std::string_view name = it.type.name;
    const int category = name.empty() ? 0 : name == "bool" ? 1 : name.starts_with("int") ? 2 : 3;
    return std::tuple(category, !it.sizes.empty(), it.type.bytes);
  };
  const Tensor* best = &in[0];
  for (std::size_t i = 1; i < operands; ++i) best = rank(in[i]) > rank(*best) ? &in[i] : best;
  // A number of Python's is recorded as a double, but gives the default type.
  const bool is_python_number = operands > 1 && best->sizes.empty() && best->type.name == "fp64";
  return is_python_number ? element_type("float") : best->type;
}

/// The size that the first `count` arguments broadcast to.
double broadcast_elements(const Arguments& in, std::size_t count) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < count; ++i) {
    sizes.resize(std::max(sizes.size(), in[i].sizes.size()), 1);
    for (std::size_t axis = 0; axis < in[i].sizes.size(); ++axis) {
      if (in[i].from_end(axis) != 1) sizes[axis] = in[i].from_end(axis);
    }
  }
  return Tensor{.sizes = sizes}.elements();
}

/// Reads its first `operands` arguments, and writes one result. Later tensors are `out=`, or a row's weights.
WorkModel per_element(OperatorKind kind, std::size_t operands, double flops, double result_bytes = 0) {
  return {kind, [=](Operator& it, const Arguments& in) {
            if (in.count() == 0) return;
            const ElementType type = result_type(in, it.name.ends_with('_') ? 1 : operands);
            double bytes = 0;
            it.accesses = it.elements = broadcast_elements(in, std::max<std::size_t>(operands, 1));
            for (std::size_t i = 0; i < operands; ++i) {
              if (in[i].sizes.empty()) continue;
              it.accesses += in[i].stored_elements();
              bytes += in[i].stored_elements() * in[i].type.bytes;
            }
            it.precision = type.name;
            it.flops = flops * it.elements;
            if (type.bytes > 0)
              it.bytes = bytes + it.elements * (result_bytes > 0 ? result_bytes : type.bytes);
          }};
}

/// (destination, source)
void copy_of_tensor(Operator& it, const Arguments& in) {
  const ElementType to = in[0].type;
  const ElementType from = in[1].type;
  if (to.bytes == 0 || from.bytes == 0) return;
  it.precision =
      from.name == to.name ? std::string(to.name) : std::string(from.name) + " to " + std::string(to.name);
  it.bytes = in[0].elements() * to.bytes + in[1].stored_elements() * from.bytes;
}

using WorkModels = std::map<std::string_view, WorkModel, std::less<>>;

/// By name, without "aten::" and without the "_" of an operator that works in place.
WorkModels all_work_models() {
  using enum OperatorKind;
  WorkModels models;
  const auto add = [&](std::string_view names, const WorkModel& model) {
    for (const std::string_view name : split(names, ' ')) models[name] = model;
  };
  add("mm bmm mv", matrix_product(0));
  add("addmm baddbmm addmv _addmm_activation", matrix_product(1));
  add("_scaled_mm", matrix_product(0, 2));
  add("_int_mm", matrix_product(0, 4));
  add("convolution _convolution", {Convolution, convolution});
  add("convolution_backward", {Convolution, convolution_backward});
  add("_scaled_dot_product_flash_attention", attention({.causal = 4}));
  add("_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
      attention({.causal = 6, .bias = 3}));
  add("_scaled_dot_product_fused_attention_overrideable", attention({.causal = 5, .bias = 3}));
  add("_scaled_dot_product_flash_attention_backward", attention({.query = 1, .causal = 11}));
  add("_scaled_dot_product_efficient_attention_backward", attention({.query = 1, .causal = 11, .bias = 4}));
  add("_scaled_dot_product_cudnn_attention_backward", attention({.query = 1, .causal = 14, .bias = 8}));
  add("flash_attn::_flash_attn_forward", attention({.causal = 5, .window = 6, .length_axis = 1}));
  add("flash_attn::_flash_attn_backward",
      attention({.query = 1, .causal = 11, .window = 12, .length_axis = 1}));
  add("native_layer_norm native_group_norm native_batch_norm cudnn_batch_norm miopen_batch_norm "
      "_native_batch_norm_legit _native_batch_norm_legit_no_training _fused_rms_norm _softmax _log_softmax",
      per_element(Normalisation, 1, 5));
  add("native_layer_norm_backward native_group_norm_backward native_batch_norm_backward "
      "cudnn_batch_norm_backward miopen_batch_norm_backward _fused_rms_norm_backward _softmax_backward_data "
      "_log_softmax_backward_data",
      per_element(Normalisation, 2, 10));
  add("fill zero", per_element(Elementwise, 0, 0));
  add("abs neg sign sgn reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tanh erf floor "
      "ceil "
      "round sigmoid relu gelu silu elu mish softplus leaky_relu hardtanh hardswish hardsigmoid threshold "
      "clamp "
      "clamp_min clamp_max nan_to_num bitwise_not native_dropout",
      per_element(Elementwise, 1, 1));
  add("add sub rsub mul div pow remainder fmod maximum minimum masked_fill bitwise_and bitwise_or "
      "bitwise_xor "
      "threshold_backward gelu_backward silu_backward sigmoid_backward tanh_backward leaky_relu_backward "
      "hardtanh_backward hardswish_backward hardsigmoid_backward softplus_backward mish_backward "
      "native_dropout_backward",
      per_element(Elementwise, 2, 1));
  add("eq ne lt le gt ge logical_and logical_or", per_element(Elementwise, 2, 1, 1));
  add("where addcmul addcdiv lerp", per_element(Elementwise, 3, 2));
  add("copy", {Copy, copy_of_tensor});
  return models;
}

const WorkModel* work_model_of(std::string_view name) {
  static const WorkModels kModels = all_work_models();
  constexpr std::string_view kAten = "aten::";
  if (!contains(name, "::")) return nullptr;
  if (name.starts_with(kAten)) name.remove_prefix(kAten.size());
  if (name.ends_with('_')) name.remove_suffix(1);
  const auto found = kModels.find(name);
  return found == kModels.end() ? nullptr : &found->second;
}

}  // namespace

OperatorKind kind_of_operator(std::string_view name) {
  if (const WorkModel* model = work_model_of(name)) return model->kind;
  const bool is_collective = name == "record_param_comms" || name.starts_with("c10d::") ||
                             name.starts_with("nccl:") || name.starts_with("xccl:");
  return is_collective ? OperatorKind::Collective : OperatorKind::Other;
}

void add_work(Operator& it, const OperatorArguments& arguments) {
  if (const WorkModel* model = work_model_of(it.name)) model->apply(it, arguments);
  // No real tensor is that large.
  constexpr double kMost = 1e18;
  for (std::optional<double>* amount : {&it.flops, &it.bytes}) {
    if (*amount && !(**amount < kMost)) amount->reset();
  }
}

}  // namespace profdb::gpu
