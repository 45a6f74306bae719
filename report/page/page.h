#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/json_values.h"
#include "report/page/content.h"

namespace profdb::report::page {

/// One HTML file that holds its styles, scripts and plotting library, and the data of all that it links to.
std::string report_html(const Database& database, const Content& content);

/// The same page without data, which it asks the server for.
std::string explorer_html(const std::string& title);

/// An OptionSpelling for the explorer's notes: the control that stands for an option, or else its setting.
std::string as_control(std::string_view name, std::string_view value);

/// A report is passed around, and should not show the folders of the machine that made it. So wherever its
/// data has the absolute path of a source file, or one of `other_paths`, it gets the file's name instead.
/// Files of one list that have the same name keep as many folders as tell them apart.
void replace_paths_by_names(Json& data, const std::vector<std::string>& other_paths);

}  // namespace profdb::report::page
