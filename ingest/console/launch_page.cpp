#include "ingest/console/launch_page.h"

#include <re2/re2.h>

#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ingest/printed/labels.h"
#include "ingest/printed/lines.h"
#include "ingest/printed/metric_catalog.h"
#include "ingest/printed/nvtx_text.h"

namespace profdb::ingest::console {
namespace {

constexpr std::string_view kSection = "Section: ";
constexpr std::string_view kFirstHeader = "Metric Name";

void append_word(std::string& text, std::string_view more) {
  text.append(text.empty() ? "" : " ").append(more);
}

/// Like a row of a table of metrics: "Duration   us   431.84".
bool looks_like_metric(std::string_view text) {
  const std::string_view label = text.substr(0, text.find("  "));
  return label.size() < text.size() && (is_metric_name(label) || !metrics_labelled("", label).empty());
}

}  // namespace

void LaunchPage::add(std::string_view line, std::size_t number) {
  const std::string_view text = trim(line);
  const auto indent = static_cast<std::size_t>(text.data() - line.data());
  if (text.empty()) {
    if (!breaks_off()) table_.reset();
  } else if (const std::optional<Ruler> ruler = Ruler::parse(line)) {
    add_ruler(*ruler);
  } else if (is_in_table() && !text.starts_with(kSection)) {
    add_row(line, number);
  } else if (!is_utf8(line) || take_section(text, number) || take_finding(text, indent) ||
             take_nvtx(text, indent)) {
    table_.reset();
  } else if (table_ && !table_->has_metrics) {
    return;
  } else if (looks_like_metric(text)) {
    stray_metric_line_ = stray_metric_line_.value_or(number);
  } else if (text.starts_with(kFirstHeader)) {
    tables_have_headers_ = true;  // The raw page has no dashes above its header.
  } else {
    table_.reset();
    if (!section_.empty())
      append_word(title_, text.substr(text.starts_with("Table Name : ") ? text.find(':') + 2 : 0));
  }
}

void LaunchPage::add_ruler(const Ruler& ruler) {
  finding_indent_.reset();
  nvtx_indent_.reset();
  if (ruler.column_count() == 2 && !table_) return;  // It stands between two findings.
  if (!table_ || (table_->has_metrics && table_->may_end)) {
    table_ = Table{ruler, ruler.column_count() == 3};
  } else if (table_->has_header && !table_->is_below_header) {
    table_->is_below_header = true;
  } else if (table_->has_metrics) {
    table_->may_end = true;
    title_.clear();
  }
}

void LaunchPage::add_row(std::string_view line, std::size_t number) {
  require_utf8(line, number);
  const auto cells = table_->ruler.cells_of(line);
  if (!cells) {
    if (looks_like_metric(trim(line)))
      fail(ErrorKind::BadInput, "line {} does not line up with its table", number);
    return diagnostics_.add("skipped_row", "a line that does not line up with its table was left out");
  }
  table_->last_row_is_whole = line.size() >= table_->ruler.end();
  const std::string& label = cells->at(0);
  const std::string& unit = cells->at(1);
  const std::string& value = cells->at(2);

  if (table_->rows == 0 && label == kFirstHeader && unit == "Metric Unit") {
    tables_have_headers_ = table_->has_header = true;
  } else if (tables_have_headers_ && !table_->has_header && !section_.empty()) {
    table_->has_metrics = false;
  } else if (table_->rows > 0 && unit.empty() && (label.empty() || value.empty())) {
    // Older versions have columns of a fixed width, and break a longer name or value at any letter.
    PrintedValue& above = launch_.values.back();
    if (label.empty() || above.heading.label.size() % table_->ruler.width_of_first_column() == 0) {
      above.heading.label += label;
      above.text += value;
    }
  } else if (!label.empty()) {
    launch_.add(PrintedValue{{section_, title_, label, unit}, value, number});
    ++table_->rows;
  }
}

bool LaunchPage::take_section(std::string_view text, std::size_t number) {
  if (!text.starts_with(kSection)) {
    if (text.find("    Section: ") == std::string_view::npos) return false;
    fail(ErrorKind::BadInput,
         "line {} has a prefix, as a job launcher or a log adds; remove it from every line", number);
  }
  section_ = trim(text.substr(kSection.size()));
  if (is_in_table() || !sections_.insert(section_).second) {
    fail(ErrorKind::BadInput,
         "the section on line {} has lost its launch. If several processes printed at once, give each a file "
         "with "
         "`ncu --log-file ncu-%p.txt`",
         number);
  }
  title_.clear();
  finding_indent_.reset();
  nvtx_indent_.reset();
  return true;
}

bool LaunchPage::take_finding(std::string_view text, std::size_t indent) {
  static const RE2 kFinding(R"((OK|INF|OPT|WRN|ERR) {3,}(?:Est\. (Local )?Speedup: (\S+)%)?\s*(.*))");
  if (finding_indent_ && indent > *finding_indent_) {
    if (!table_) append_word(launch_.findings.back().message, text);
    return !table_;
  }
  finding_indent_.reset();
  // The page does not name the rule, so its section stands for it.
  PrintedFinding finding{.rule = section_, .section = section_};
  std::string local;
  if (section_.empty() || !RE2::FullMatch(std::string(text), kFinding, &finding.type, &local,
                                          &finding.speedup, &finding.message)) {
    return false;
  }
  finding.speedup_type = local.empty() ? "global" : "local";
  launch_.add(std::move(finding));
  finding_indent_ = indent;
  return true;
}

///   NVTX Push/Pop Stack for Thread 1:
///     <default domain>
///       <0,step>
///         Uint32: 7
bool LaunchPage::take_nvtx(std::string_view text, std::size_t indent) {
  static const RE2 kHeading(R"(NVTX (?:Push/Pop Stack for Thread (\d+)|Start/End Ranges):)");
  static const RE2 kRange(R"(<\d+,(.*)>)");
  const std::string copy(text);
  if (std::string thread; RE2::FullMatch(copy, kHeading, &thread)) {
    is_push_pop_ = !thread.empty();
    if (is_push_pop_) launch_.thread_id = thread;
    if (!launch_.nvtx) launch_.nvtx.emplace();
    nvtx_indent_ = indent;
    ranges_ = 0;
    return true;
  }
  if (!nvtx_indent_ || indent <= *nvtx_indent_) {
    nvtx_indent_.reset();
    return false;
  }
  if (indent <= *nvtx_indent_ + 2) {
    domain_ = text;
    return true;
  }
  if (ranges_ >= kMaxNvtxRanges) return true;

  db::NvtxDomain& domain = domain_named(*launch_.nvtx, domain_);
  std::vector<db::NvtxRange>& ranges = is_push_pop_ ? domain.push_pop : domain.start_end;
  if (std::string name; RE2::FullMatch(copy, kRange, &name)) {
    ranges.push_back({.name = std::move(name)});
    ++ranges_;
  } else if (const std::size_t colon = text.find(": "); colon != std::string_view::npos && !ranges.empty()) {
    set_attribute(ranges.back(), text.substr(0, colon), text.substr(colon + 2));
  }
  return true;
}

PrintedLaunch LaunchPage::finish(std::size_t number) {
  if (breaks_off()) {
    fail(ErrorKind::BadInput,
         "the table above line {} breaks off. If several processes printed at once, give each a file with "
         "`ncu --log-file ncu-%p.txt`",
         number);
  }
  if (stray_metric_line_ && launch_.values.empty()) {
    fail(ErrorKind::BadInput, "the metric on line {} is not in a table; ingest the profiler's whole output",
         *stray_metric_line_);
  }
  return std::move(launch_);
}

}  // namespace profdb::ingest::console
