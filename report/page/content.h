#pragma once

// What the page of a comparison, or of one run, shows. The limits keep a report small enough to mail,
// whatever the database holds.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/settings/settings.h"
#include "profdb/findings.h"
#include "profdb/history.h"
#include "profdb/report_page.h"

namespace profdb::report::page {

/// A kernel or recorded step of either side.
struct Kernel {
  std::size_t compared = 0;           ///< In Comparison::kernels.
  std::optional<std::size_t> series;  ///< In History::series.
  std::vector<std::size_t> findings;  ///< In Findings::findings.
  /// The candidate's launches that the page has details of: the typical one, then those that findings are of.
  std::vector<ActionId> launches;
};

struct Content {
  PageOptions options;
  /// Without a baseline, the candidate is compared with itself just to list its kernels.
  bool has_baseline = true;
  Comparison comparison;
  History history;
  Findings findings;  ///< Of the candidate's newest run.
  std::vector<Kernel> kernels;
  std::vector<std::string> omissions;  ///< What the page leaves out, in sentences.
};

/// Compares the sides that the options name. Where they name no branch, the history is that of the baseline
/// or run that they name, and else the main one.
Content gather(const Database& database, PageOptions options);

/// Around a comparison that has been made already; the options' sides are not used.
Content gather(const Database& database, const PageOptions& options, const analysis::Settings& settings,
               Comparison comparison, bool has_baseline);

/// With the aliases and NVTX filter of `matching`. It leaves out those that only repeat a kernel's
/// bottleneck, which has a place of its own on the page.
Findings listed_findings(const Database& database, FindingsOptions options, const MatchOptions& matching);

bool has_changed(const KernelComparison& kernel);

}  // namespace profdb::report::page
