#include "db/store/reports.h"

namespace profdb::db {

std::optional<StoredReport> find_report(Connection& db, std::string_view digest) {
  return db.row<StoredReport, 2>("SELECT report_id, run_id FROM _reports WHERE digest = ?", BlobView{digest});
}

std::vector<std::string> warnings_of(Connection& db, ReportId report) {
  return db.list<std::string>(R"(
      SELECT message || iif(count > 1, ' (' || count || ' times)', '') FROM _diagnostics WHERE report_id = ?)",
                              report);
}

std::optional<std::int64_t> nearby_origin(Connection& db, RunId run, std::string_view format,
                                          std::int64_t origin_ns) {
  return db.find<std::int64_t>(R"(
      SELECT origin_ns FROM _reports
      WHERE run_id = ?1 AND format = ?2 AND rank NOT NULL AND origin_ns BETWEEN ?3 - 6e11 AND ?3 + 6e11
      ORDER BY report_id)",
                               run, format, origin_ns);
}

std::optional<std::uint64_t> frame_start(Connection& db, ReportId report, std::uint32_t frame) {
  return db.find<std::uint64_t>("SELECT start_ns FROM _frames WHERE report_id = ? AND frame = ?", report,
                                frame);
}

Rows frame_events(Connection& db, RunId run, std::optional<ReportId> report, std::uint32_t frame) {
  constexpr std::string_view kEvents = R"(
      SELECT n.namespace, e.namespace_id, n.name, e.start_ns, e.value_type, e.value, e.duration_ns, p.host,
        p.pid, e.thread_id
      FROM _reports r
      CROSS JOIN _frames f ON f.report_id = r.report_id AND f.frame = ?3
      CROSS JOIN _events e
        ON e.report_id = f.report_id AND e.idx >= f.first_idx AND e.idx < f.first_idx + f.event_count
      CROSS JOIN _event_names n USING (event_name_id)
      CROSS JOIN _processes p USING (process_id)
      WHERE r.run_id = ?1 AND (?2 IS NULL OR r.report_id = ?2)
      ORDER BY r.report_id, e.idx)";
  return db.query(kEvents, run, report, frame);
}

}  // namespace profdb::db
