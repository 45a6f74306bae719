#include <profdb/database.h>

#include <iostream>

// Prints the duration of each launch in the forward pass of the reports named on the command line.
int main(int argc, char** argv) try {
  const auto database = profdb::Database::temporary();
  for (const profdb::IngestResult& file : profdb::ingest_files(database, {argv + 1, argv + argc})) {
    if (!file.report_id) throw profdb::Error(profdb::ErrorKind::BadInput, file.error);
    const auto actions = database.report(*file.report_id)->range_by_idx(0);
    for (const std::uint64_t index : actions->actions_by_nvtx({"forward/"}, {})) {
      const auto action = actions->action_by_idx(index);
      if (const auto duration = action->metric_by_name("gpu__time_duration.sum")) {
        std::cout << action->name() << ' ' << duration->as_double() << ' ' << duration->unit() << '\n';
      }
    }
  }
} catch (const profdb::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
