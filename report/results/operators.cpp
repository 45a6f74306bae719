#include "report/results/results.h"

namespace profdb::report {

void describe(Fields& field, const OperatorTime& it) {
  field.of_type("OperatorTime");
  field("operator", it.name);
  field("shapes", JsonList{it.shapes});
  field("calls", it.calls);
  field("gpu_ns", it.gpu_ns);
  field("flops", it.flops);
  field("bytes", it.bytes);
  field("share", it.share);
  field("flops_per_second", it.flops_per_second);
  field("bytes_per_second", it.bytes_per_second);
  field("peak_share", it.peak_share);
  field("bound", nullable(it.bound));
  field("kind", it.kind);
  field("precision", nullable(it.precision));
  field("types", JsonList{it.types});
  field("launches", it.launches);
  field("module", nullable(it.module));
  field("source", nullable(it.source));
}

}  // namespace profdb::report
