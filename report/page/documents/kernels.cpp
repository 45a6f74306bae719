// The kernels and recorded steps that have a history.

#include <set>

#include "analysis/settings/options.h"
#include "base/ranges.h"
#include "base/text.h"
#include "db/kernels/measurements.h"
#include "db/query/kernel_names.h"
#include "report/page/documents/parts.h"

namespace profdb::report::page {
namespace {

constexpr std::size_t kMostListed = 300;

/// One instance on one model of GPU, as its newest report has it.
struct ListedKernel {
  KernelId kernel{};
  ReportId report{};
  std::string signature;
  std::string device;
  std::int64_t runs = 0;
  std::string run;
  double total_ns = 0;
};

}  // namespace

Json kernels_document(const Context& context, const Request& request) {
  db::Connection& db = context.db();
  const std::string search = to_lower(request.text("search"));
  // Beside max(), SQLite takes the plain columns from the row that has the maximum.
  auto listed = db.rows<ListedKernel, 7>(R"(
      SELECT kernel_id, report_id, coalesce(nullif(k.demangled_name, ''), k.name), device, count(DISTINCT r.run_id), r.name, total_ns,
        max(r.time || printf('%020d', r.run_id))
      FROM kernels k JOIN run_kernels USING (kernel_id) JOIN runs r USING (run_id)
        JOIN reports USING (report_id) JOIN formats USING (format)
      WHERE instr(lower(k.name || ' ' || k.demangled_name), ?) AND NOT is_benchmark AND (total_ns NOT NULL OR is_compiled)
      GROUP BY 3, 4 ORDER BY 8 DESC, 7 DESC, 3 LIMIT ?)",
                                         search, kMostListed + 1);
  bool is_cut = listed.size() > kMostListed;
  if (is_cut) listed.pop_back();
  const auto labels = db::label_kernels(db, each_of(listed, &ListedKernel::kernel));
  const auto kernel_json = [&](const ListedKernel& it) -> Json {
    return {{"label", labels.at(it.kernel)},
            {"signature", it.signature},
            {"device", it.device},
            {"runs", it.runs},
            {"run", it.run},
            {"totalNs", it.total_ns},
            {"action", longest_launch(db, it.report, it.kernel, it.device)}};
  };

  const analysis::Settings settings = analysis::settings_from(context.options.matching);
  kernels::MeasurementReader reader(db, settings, {});
  std::set<std::string> events;
  for (const gpu::KernelName* event : reader.followed_events()) {
    if (!contains(to_lower(event->signature), search)) continue;
    is_cut |= events.size() == kMostListed;
    if (events.size() < kMostListed) events.insert(event->signature);
  }
  return {{"kernels", array_of(listed, kernel_json)}, {"events", events}, {"isCut", is_cut}};
}

}  // namespace profdb::report::page
