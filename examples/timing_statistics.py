"""Accumulates made-up timings, prints their statistics, and saves them into profdb.sqlite."""

import profdb
from profdb import ProfilingBatchStatType as Batch
from profdb import ProfilingProgramStatType as Stat

blur = profdb.Program("blur", profdb.Executable("filters"))

context = profdb.ProfilingContext()
for ns in (1200, 1000, 1900, 1100):
    context.add_sample(blur, Stat.EXECUTION_TIME, ns)
    context.add_sample(Batch.TOTAL_TIME, ns + 300)

statistics = context.get_statistics(blur, Stat.EXECUTION_TIME)
print(f"mean {statistics.mean} ns, median {statistics.median():g} ns")
context.save("profdb.sqlite", run="statistics-example")
