// The operations and bytes that an operator needs at the least: each input is read once, and each result
// written once. docs/operators.md gives the formulas.

#pragma once

#include "gpu/operator.h"
#include "gpu/operator_arguments.h"

namespace profdb::gpu {

OperatorKind kind_of_operator(std::string_view name);

/// Fills in what the arguments tell of a named operator.
void add_work(Operator& it, const OperatorArguments& arguments);

}  // namespace profdb::gpu
