// Any bytes must either be refused as bad input, or go into a database without breaking a constraint.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#include "db/store/runs.h"
#include "db/store/writer/report_writer.h"
#include "profdb/error.h"
#include "tests/fuzz/read_all.h"

namespace {

using namespace profdb;

class WritingSink : public ingest::RecordSink {
 public:
  WritingSink(db::Connection& db, const db::ReportInfo& info)
      : writer_(db, db::create_report(db, db::open_run(db, {}, "fuzz", info.unix_time), info)) {}

  void add(db::Record record, double /*progress*/) override { writer_.add(record); }

 private:
  db::ReportWriter writer_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = memfd_create("report", 0);
  static db::Connection db({}, db::OpenMode::Create);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();

  const db::Transaction never_committed(db);
  try {
    const auto reader = open_as("ncu-rep", "/proc/self/fd/" + std::to_string(file), /*partial=*/true);
    WritingSink sink(db, reader->scan());
    reader->read(sink);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::BadInput) throw;
  }
  return 0;
}
