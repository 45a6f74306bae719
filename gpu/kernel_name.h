#pragma once

// What stays the same in a kernel's name from one build, or one profiler, to the next.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/alias.h"
#include "profdb/subject.h"
#include "profdb/verdict.h"

namespace profdb::gpu {

/// A hash of some text. Signatures run to kilobytes, and are compared once for each run of a history.
using Key = std::size_t;

/// What a benchmark's case has beside its name.
struct Case {
  std::string benchmark;  ///< The name without its parameters.
  std::vector<Parameter> parameters;
  std::string unit = "ns";       ///< Of its result.
  std::optional<Better> better;  ///< Empty where nothing tells.

  std::string program;  ///< Several programs can have a benchmark of one name. Empty if unknown.

  static constexpr std::string_view kUnknownUnit = "unknown";  ///< Only for a case without a result.

  bool is_timed() const { return unit == "ns"; }
};

struct KernelName {
  std::string function;   ///< Taken from the symbol, if the file gave only that.
  std::string signature;  ///< Demangled, as the profiler gave it.
  std::string mangled;    ///< Empty if unknown.
  std::string spelled;    ///< The signature in one spelling, whichever tool demangled it.
  std::string brief;      ///< That without namespaces and parameters: "gemm<128,64>".
  /// `spelled` without the counters, hashes and versions that differ between builds. A template also loses
  /// its parameters, which one demangler writes as `T1` and another as the type.
  std::string stable_name;
  bool is_bare = false;  ///< The file gave the function name and nothing else.

  std::string event_kind;  ///< Empty for a kernel.
  std::string name_space;  ///< Of an event.
  std::optional<Case> benchmark;
  std::string part_kind;  ///< "operator" or "module", for what stands for its kernels. Else empty.

  // Of a traced kernel.
  std::string operator_name;  ///< What launched it: "aten::mul", "aten::mm or aten::addmm"; or empty.
  bool communicates = false;

  // Names are equal in each of these senses where the keys are.
  Key exact = 0;
  std::optional<Key> symbol;
  Key spelling = 0;     ///< Of `spelled`, which still tells a function's first lambda from its second.
  Key stable = 0;       ///< Of `stable_name`.
  Key unqualified = 0;  ///< Also without namespaces, of which a CSV export drops some.
  Key stable_function = 0;
  std::optional<Key> alias;           ///< The first chain of aliases that names it.
  std::optional<Key> alias_instance;  ///< That, and its template arguments and parameters.
  bool is_old_in_alias = false;
  bool is_new_in_alias = false;

  bool is_event() const { return !event_kind.empty(); }

  /// Whether a user's text names it; see KernelPattern, which is quicker for many names.
  bool fits(std::string_view pattern) const;
};

KernelName name_kernel(std::string_view function, std::string_view demangled, std::string_view mangled,
                       std::span<const Alias> aliases = {});

/// Nothing in such a name is a build's mark, so it is equal only to itself, in the same unit. The program
/// only decides between several.
KernelName name_benchmark(std::string_view name, Case benchmark, std::span<const Alias> aliases = {});

/// `kind` is "operator" or "module".
KernelName name_part(std::string_view name, std::string_view kind, std::span<const Alias> aliases = {});

KernelName name_event(std::string_view name_space, std::string_view name, std::string_view kind,
                      std::span<const Alias> aliases = {});

/// A warning for each alias with a side that fits none of `names`, which should be those of all the runs in
/// question.
std::vector<std::string> alias_warnings(std::span<const Alias> aliases,
                                        std::span<const KernelName* const> names);

}  // namespace profdb::gpu
