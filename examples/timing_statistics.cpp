// Accumulates made-up timings, prints their statistics, and saves them into profdb.sqlite.

#include <iostream>

#include "profdb/profiling_context.h"

int main() {
  using Batch = profdb::ProfilingBatchStatType;
  using Stat = profdb::ProfilingProgramStatType;
  const profdb::Program blur{"blur", profdb::Executable{"filters"}};

  profdb::ProfilingContext context;
  for (const std::uint64_t ns : {1200, 1000, 1900, 1100}) {
    context.add_sample(blur, Stat::EXECUTION_TIME, ns);
    context.add_sample(Batch::TOTAL_TIME, ns + 300);
  }

  const profdb::ProfilingStatistics statistics = context.get_statistics(blur, Stat::EXECUTION_TIME);
  std::cout << "mean " << statistics.mean << " ns, median " << statistics.median() << " ns\n";
  context.save("profdb.sqlite", {.name = "statistics-example"});
}
