#include <algorithm>
#include <map>
#include <set>

#include "base/ranges.h"
#include "base/text.h"
#include "gpu/kernel_name_pattern.h"

namespace profdb::gpu {
namespace {

/// How a long name is shortened.
struct Abridging {
  std::size_t longest_whole;
  std::size_t shown;    ///< Characters at its start.
  bool keeps_function;  ///< Those are counted after the function's name.
  std::string_view punctuation;
};
constexpr Abridging kAlone{72, 24, true, "<>()[],:*& "};
/// The operator says what it does, so little is needed of a library's long name.
constexpr Abridging kAfterOperator{40, 12, false, "<>()[],:*& _"};

/// The templates through which libraries launch every kernel. Their names say nothing.
bool is_wrapper(const KernelName& name) {
  const std::string function = to_lower(name.function);
  return name.brief.find('<') != std::string::npos &&
         (function == "kernel" || function == "kernel2" || function == "device_kernel" ||
          function == "_kernel_agent" || function.starts_with("cuda_parallel_launch_"));
}

std::string with_gaps(std::string_view text, const std::vector<bool>& kept) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (kept[at]) {
      result += text[at];
    } else if (at == 0 || kept[at - 1]) {
      result += kEllipsis;
    }
  }
  return result;
}

/// The beginning of `text`, and the words in which it differs from the others: "gemm<Tile<64,…,Stages<3>…".
std::string abridged(std::string_view text, const std::set<std::string_view>& others, const Abridging& how) {
  if (text.size() <= how.longest_whole) return std::string(text);
  std::vector<bool> kept(text.size());
  const auto keep_words = [&](std::size_t from, std::size_t to) {
    const std::size_t before = text.find_last_of(how.punctuation, from);
    const std::size_t after = std::min(text.find_first_of(how.punctuation, to), text.size() - 1);
    for (std::size_t at = before == std::string_view::npos ? 0 : before; at <= after; ++at) kept[at] = true;
  };
  keep_words(0, (how.keeps_function ? std::min(text.find_first_of("<("), text.size()) : 0) + how.shown);
  std::string label = with_gaps(text, kept);
  for (const std::string_view other : others) {
    if (other == text) continue;
    const auto difference = static_cast<std::size_t>(std::ranges::mismatch(text, other).in1 - text.begin());
    // A word such as "3" may stand elsewhere in the other name, so more of what precedes it may be needed.
    for (std::size_t reach = 2; fits_wildcards(other, label) && reach / 2 <= text.size(); reach *= 2) {
      keep_words(difference - std::min(reach, difference), difference);
      label = with_gaps(text, kept);
    }
  }
  return label;
}

/// Gives kernels that share a label a fuller one, if that form of their names differs.
void tell_apart(std::vector<std::string>& labels, std::span<const KernelName* const> names,
                const std::string KernelName::* form, const Abridging& how) {
  std::map<std::string, std::vector<std::size_t>> namesakes;
  for (std::size_t i = 0; i < names.size(); ++i) namesakes[labels[i]].push_back(i);
  for (const auto& [label, members] : namesakes) {
    std::set<std::string_view> texts;
    for (const std::size_t i : members) texts.insert(names[i]->*form);
    const KernelName& first = *names[members.front()];
    if (texts.size() == 1 && !(label == first.function && is_wrapper(first))) continue;
    std::map<std::string_view, std::string> label_of;
    for (const std::string_view text : texts) label_of[text] = abridged(text, texts, how);
    for (const std::size_t i : members) labels[i] = label_of[names[i]->*form];
  }
}

}  // namespace

std::vector<std::string> kernel_labels(std::span<const KernelName* const> names) {
  std::map<std::string_view, std::vector<std::size_t>> by_operator;
  for (std::size_t i = 0; i < names.size(); ++i) by_operator[names[i]->operator_name].push_back(i);

  std::vector<std::string> all(names.size());
  for (const auto& [launcher, members] : by_operator) {
    const auto kernels = each_of(members, [&](std::size_t i) { return names[i]; });
    std::vector<std::string> labels = each_of(kernels, &KernelName::function);
    const Abridging& how = launcher.empty() ? kAlone : kAfterOperator;
    if (!launcher.empty()) {
      labels.assign(labels.size(), "");
      tell_apart(labels, kernels, &KernelName::function, how);
    }
    tell_apart(labels, kernels, &KernelName::brief, how);
    tell_apart(labels, kernels, &KernelName::spelled, how);
    for (std::size_t i = 0; i < members.size(); ++i) {
      all[members[i]] = launcher.empty()    ? labels[i]
                        : labels[i].empty() ? std::string(launcher)
                                            : std::string(launcher) + ": " + labels[i];
    }
  }
  return all;
}

}  // namespace profdb::gpu
