#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profdb/explanation.h"

namespace profdb::report {

struct ExplanationPart {
  std::string_view heading;        ///< "What moved with it"
  std::vector<std::string> lines;  ///< At least one. Plain text, which the caller escapes.
};

std::string_view heading_of_metrics(const Explanation& explanation);
std::string_view heading_of_work(const Explanation& explanation);
std::string_view heading_of_lines(const Explanation& explanation);

/// An explanation as every format for people shows it.
std::vector<ExplanationPart> parts_of(const Explanation& explanation);

}  // namespace profdb::report
