// "Metric name","Metric type","Metric unit","Metric description","ga102"
// "unit__quantity","Counter","byte","What it counts","1"

#include "ingest/csv/descriptions.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"
#include "base/utf8.h"
#include "db/store/catalogue.h"
#include "ingest/printed/lines.h"

namespace profdb::ingest::csv {
namespace {

constexpr std::string_view kHowToMake =
    "make the file with `ncu --query-metrics --chip CHIP --csv`, in UTF-8";

struct Layout {
  char separator = ',';
  std::size_t name = 0;
  std::size_t description = 0;
};

std::optional<Layout> parse_header(std::string_view line) {
  CellSplitter splitter;
  for (const char separator : kSeparators) {
    splitter.start(to_lower(line), separator);
    const std::vector<std::string>& cells = splitter.cells();
    const auto position = [&](std::string_view title) -> std::size_t {
      return std::ranges::find(cells, title) - cells.begin();
    };
    const Layout layout{separator, position("metric name"), position("metric description")};
    if (layout.name < cells.size() && layout.description < cells.size()) return layout;
  }
  return std::nullopt;
}

std::map<std::string, std::string> read_descriptions(const std::filesystem::path& path) {
  std::istringstream input(read_file(path));
  LineReader lines(input);
  std::optional<Layout> layout;
  while (!layout) {
    const std::optional<std::string_view> line = lines.next();
    if (!line)
      fail(ErrorKind::BadInput, "{}: has no column 'Metric description'; {}", path.string(), kHowToMake);
    layout = parse_header(*line);
  }

  std::map<std::string, std::string> descriptions;
  CellSplitter splitter;
  while (std::optional<std::string_view> line = lines.next()) {
    const std::size_t number = lines.number();
    splitter.start(*line, layout->separator);
    while (splitter.is_open() && (line = lines.next())) splitter.continue_with(*line);
    const std::vector<std::string>& cells = splitter.cells();
    if (splitter.is_open() || !std::ranges::all_of(cells, is_utf8)) {
      fail(ErrorKind::BadInput, "{}: line {} is cut short or is not UTF-8; {}", path.string(), number,
           kHowToMake);
    }
    if (cells.size() <= std::max(layout->name, layout->description)) continue;  // empty, or a notice of ncu
    const std::string& name = cells[layout->name];
    const std::string& description = cells[layout->description];
    if (name.empty() || description.empty() || to_lower(name) == "metric name") continue;
    descriptions[name] = description;
  }
  return descriptions;
}

}  // namespace

std::size_t import_descriptions(db::Connection& db, const std::filesystem::path& path) {
  const std::map<std::string, std::string> descriptions = read_descriptions(path);
  db::store_metric_descriptions(db, descriptions);
  return descriptions.size();
}

}  // namespace profdb::ingest::csv
