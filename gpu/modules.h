// The path of a PyTorch module. Its parts are classes, each with the number that the profiler gave that
// instance: "Model_0/Block_3/Linear_7".

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "gpu/operator.h"

namespace profdb::gpu {

/// "Model/Block/Linear"
std::string classes_of(std::string_view module);

/// Without the parts that only wrap the next one, such as "DistributedDataParallel_0".
std::string without_wrappers(std::string module);

/// The last few parts, for people: "…/Block_3/Linear_7".
std::string brief_module(std::string_view module, std::size_t longest = 56);

/// Adds up an amount, such as time, to find the code that has most of it.
class SiteTally {
 public:
  void add(const CallSite& site, double amount);

  /// The innermost module that has two thirds of the total, by its classes if no one instance has; and
  /// likewise the line. Either is empty if there is none.
  CallSite leader() const;

 private:
  std::map<std::string, double> modules_;
  std::map<std::tuple<std::string, std::int64_t, std::string>, double> lines_;
  double total_ = 0;
};

/// " in …/Block_3/Linear_7 (model.py:31)", or as much of that as is known.
std::string place_text(const CallSite& site);

/// The sizes of each of an operator's tensors: "64x32".
std::vector<std::string> tensors_in(std::string_view shapes);
/// Likewise, as one list of numbers.
std::vector<double> all_sizes_in(std::string_view shapes);

/// "64x32, 32x8": the shapes of an operator's tensors, for people.
std::string brief_shapes(std::string_view shapes);

}  // namespace profdb::gpu
