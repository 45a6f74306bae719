#include "base/output_file.h"
#include "db/objects/object_store.h"
#include "profdb/report_page.h"
#include "report/output_file.h"
#include "report/page/page.h"

namespace profdb {

Page make_report(const Database& database, const PageOptions& options) {
  const db::Transaction snapshot(db::connection_of(database), db::Transaction::Kind::Snapshot);
  report::page::Content content = report::page::gather(database, options);
  return {report::page::report_html(database, content), content.has_baseline, std::move(content.comparison)};
}

Page write_report(const Database& database, const std::filesystem::path& path, const PageOptions& options) {
  report::check_output_file(database, path);
  Page page = make_report(database, options);
  write_file(path, page.html);
  return page;
}

}  // namespace profdb
