#pragma once

#include <string>

#include "cli/report/content.h"

namespace profdb::cli::report {

/// The data that the scripts of page/ draw.
std::string to_json(const Content& content);

/// One HTML file that holds its data, styles, scripts and plotting library.
std::string to_html(const Content& content);

}  // namespace profdb::cli::report
