#include "report/print.h"

#include <fmt/format.h>

#include <set>

#include "base/units.h"
#include "gpu/measure.h"
#include "report/escape.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

/// 1.5e12 is "1.5 T".
Cell with_prefix(std::optional<double> value) {
  if (!value) return {};
  std::string_view prefix;
  for (const std::string_view larger : {" k", " M", " G", " T", " P"}) {
    if (*value < 999.995) break;
    *value /= 1000;
    prefix = larger;
  }
  return readable(*value).append(prefix);
}

void print_for_people(Output& out, const Roofline& roofline, Format format) {
  Table table(
      out, format,
      {"action_id", "kernel", "pipe", "ops", "bytes", "ops/byte", "ops/s", "roof", "of roof", "roof set by"});
  std::set<std::string> remarks;
  for (const RooflinePoint& it : roofline.points) {
    const auto roof = it.roof_ops_per_second;
    table.add({raw(it.action), it.kernel, it.pipe, it.ops ? with_prefix(it.ops) : Cell("not counted"),
               it.bytes ? Cell(readable(*it.bytes, "byte")) : Cell(),
               it.intensity ? Cell(*it.intensity) : Cell(), with_prefix(it.ops_per_second), with_prefix(roof),
               roof && it.ops_per_second ? Cell(gpu::percent(*it.ops_per_second / *roof)) : Cell(),
               !roof ? Cell() : Cell(roof < it.peak_ops_per_second ? "memory" : "pipe")});
    if (!it.ops) remarks.insert(fmt::format("{}, {}: {}.", it.kernel, it.pipe, it.note));
    if (it.debug_build) remarks.insert(fmt::format("{} is a debug build (nvcc -G).", it.kernel));
  }
  table.finish();
  for (const std::string& remark : remarks) out.notice(remark);
}

}  // namespace

void print(Output& out, const Roofline& roofline, Format format) {
  if (format == Format::Json || format == Format::Csv) {
    print_records(out, format, rows_of(roofline));
  } else if (!roofline.points.empty()) {
    out.print(fmt::format("Run {}\n\n",
                          format == Format::Table ? for_terminal(roofline.run) : for_markdown(roofline.run)));
    print_for_people(out, roofline, format);
  }
  for (const std::string& note : roofline.notes) out.notice(note);
}

}  // namespace profdb::report
