#include "analysis/launch/code.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/option_name.h"
#include "db/query/hot_lines.h"
#include "db/store/upkeep/remove.h"

namespace profdb::analysis {
namespace {

constexpr std::string_view kSubject = "This launch";

bool has_count_totals(db::Connection& db, ActionId action) {
  return db
      .find<int>(R"(
      SELECT 1 FROM metrics WHERE action_id = ? AND (name = 'inst_executed' OR name GLOB 'smsp__pcsamp_warps_*'))",
                 action)
      .has_value();
}

bool is_thinned(db::Connection& db, ActionId action) {
  const auto report = db.find<ReportId>("SELECT report_id FROM actions WHERE action_id = ?", action);
  return report && db::is_thinned(db, *report);
}

bool is_compiled(db::Connection& db, ActionId action) {
  return db.query("SELECT 1 FROM actions WHERE action_id = ? AND workload = 'compiled'", action).next();
}

bool has_counts(const CodeLine& line) { return line.samples || line.executed; }

void keep_hottest(Listing& listing, std::size_t most, std::string_view kind) {
  std::vector<CodeLine>& lines = listing.lines;
  std::erase_if(lines, [](const CodeLine& it) { return it.percent == 0; });
  std::ranges::stable_sort(lines, std::greater(), &CodeLine::percent);
  lines.resize(std::min(lines.size(), most));
  if (!lines.empty() && !lines.front().samples) {
    listing.notes.push_back(
        fmt::format("This launch has no PC samples, so its {} rank by executed instructions.", kind));
  }
}

}  // namespace

std::string why_no_counts(db::Connection& db, ActionId action, std::string_view subject) {
  if (is_compiled(db, action))
    return fmt::format("{} was compiled, but not run, so no line of it is hot.", subject);
  if (has_count_totals(db, action) && is_thinned(db, action))
    return fmt::format("{}'s run was thinned, so its counts by instruction are gone.", subject);
  return fmt::format(
      "{} has no counts for its instructions. Profile with `ncu --section SourceCounters` or `--set full`.",
      subject);
}

std::string why_no_lines(db::Connection& db, ActionId action, std::string_view subject) {
  if (!has_count_totals(db, action) || is_thinned(db, action)) return why_no_counts(db, action, subject);
  return why_no_line_tables(db, action, subject);
}

std::string why_no_line_tables(db::Connection& db, ActionId action, std::string_view subject) {
  if (db.find<int>(R"(
          SELECT 1 FROM actions JOIN diagnostics USING (report_id) WHERE action_id = ? AND code = 'damaged_cubin')",
                   action)) {
    return fmt::format(
        "{} has no source lines, and its report has a damaged cubin; see the view `diagnostics`.", subject);
  }
  return fmt::format("{} has no source lines. Compile with `nvcc -lineinfo`, and profile again.", subject);
}

std::string why_no_sass(std::string_view subject) {
  return fmt::format(
      "{} has no SASS. That needs compiled code or a Nsight Compute report that holds it, and an `nvdisasm` "
      "on PATH "
      "that supports the GPU.",
      subject);
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Listing hottest_lines(db::ObjectStore& store, ActionId action, std::size_t most) {
  Listing listing;
  listing.lines = db::hot_lines(store.db(), action);
  keep_hottest(listing, most, "lines");
  if (listing.lines.empty()) {
    listing.notes.push_back(why_no_lines(store.db(), action, kSubject));
  } else if (std::ranges::none_of(listing.lines, [](const CodeLine& it) { return it.source.has_value(); })) {
    listing.notes.emplace_back(
        "The report does not hold the text of these lines. Profile with `ncu --import-source yes`.");
  }
  return listing;
}

Listing all_instructions(db::ObjectStore& store, ActionId action) {
  const auto object = store.action(action);
  Listing listing{read_instructions(*object, read_source_files(*object), Sass::Read)};
  if (std::ranges::none_of(listing.lines, has_counts) && !is_compiled(store.db(), action))
    listing.notes.push_back(why_no_counts(store.db(), action, kSubject));
  if (std::ranges::all_of(listing.lines, [](const CodeLine& it) { return it.sass.empty(); }))
    listing.notes.push_back(why_no_sass(kSubject));
  return listing;
}

Listing hottest_instructions(db::ObjectStore& store, ActionId action, std::size_t most) {
  Listing listing = all_instructions(store, action);
  if (is_compiled(store.db(), action)) return listing;
  if (!listing.lines.empty() && std::ranges::none_of(listing.lines, has_counts)) {
    listing.notes.push_back(fmt::format("{} lists its {} instructions without counts.", option_name("all"),
                                        listing.lines.size()));
  }
  keep_hottest(listing, most, "instructions");
  return listing;
}

}  // namespace profdb::analysis
