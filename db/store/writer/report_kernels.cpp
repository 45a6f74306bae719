#include "db/store/writer/report_kernels.h"

#include <cmath>

namespace profdb::db {

void KernelSummary::add(std::int64_t kernel_id, std::optional<std::int64_t> device_id,
                        const Value& duration_ns) {
  Launches& launches = launches_[{kernel_id, device_id}];
  if (launches.count++ == 0) launches.first = count_;
  ++count_;
  std::visit(
      [&]<class Kind>(const Kind& duration) {
        if constexpr (std::is_arithmetic_v<Kind>) {
          const auto ns = static_cast<double>(duration);
          if (!std::isnan(ns)) launches.total_ns = launches.total_ns.value_or(0) + ns;
        }
      },
      duration_ns);
}

void KernelSummary::write(Connection& db, ReportId report) const {
  for (const auto& [key, launches] : launches_) {
    // Several GPUs of one model share a row.
    db.execute(R"(
        INSERT INTO _report_kernels (report_id, kernel_id, device, family, idx, launches, total_ns)
        SELECT ?1, kernel_id, coalesce(d.name, ''), text_key(stable_name, d.name), ?4, ?5, ?6
        FROM _kernels LEFT JOIN _devices d ON d.device_id = ?3 WHERE kernel_id = ?2
        ON CONFLICT (report_id, kernel_id, device) DO UPDATE SET idx = min(idx, ?4), launches = launches + ?5,
          total_ns = coalesce(total_ns + ?6, total_ns, ?6))",
               report, key.first, key.second, launches.first, launches.count, launches.total_ns);
  }
}

}  // namespace profdb::db
