#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profdb/cell.h"

namespace profdb::sql {

/// A file of queries/. Its name, with dashes for underscores, is the query's; its head documents it:
///
///   -- The kernels that took most time.
///   -- :run = NULL  Only this run.          <- a parameter, its default, and what it means
///   -- :kernel      A function name.        <- a required parameter
struct NamedQuery {
  struct Parameter {
    std::string name;
    std::string default_value;  ///< Empty if it is required.
    std::string help;
  };

  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::string_view sql;
};

const std::vector<NamedQuery>& named_queries();

/// Null if there is none of this name.
const NamedQuery* find_named_query(std::string_view name);

/// A parameter as typed on a command line: a number where that loses nothing ("12", "0.5"), else text
/// ("007").
Cell parse_parameter(std::string_view text);

}  // namespace profdb::sql
