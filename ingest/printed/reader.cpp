#include "ingest/printed/reader.h"

#include <istream>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "ingest/digest_stream.h"
#include "ingest/printed/action_builder.h"
#include "ingest/printed/numbers.h"

namespace profdb::ingest {
namespace {

class PrintedReader : public Reader {
 public:
  PrintedReader(std::string_view format, OpenLaunches open, std::unique_ptr<std::istream> input,
                const IngestOptions& options)
      : format_(format),
        open_(open),
        input_(std::move(input)),
        chosen_mark_(options.decimal_mark),
        allow_cut_(options.partial) {}

  db::ReportInfo scan() override {
    db::ReportInfo info{
        .format = format_,
        .traits = {.profiler = "Nsight Compute", .has_counters = true, .is_suite = true, .is_printed = true},
        .rounded = true};
    Diagnostics ignored;
    const auto source = open_(rewound(*input_), allow_cut_, ignored);
    std::optional<PrintedLaunch> launch = source->next();
    if (!launch) fail(ErrorKind::BadInput, "{}", source->why_empty());
    info.host = launch->host;
    info.unix_time = parse_kernel_time(launch->time);

    DecimalMarkEvidence evidence;
    for (; launch; launch = source->next()) {
      for (const PrintedValue& value : launch->values) {
        if (catalog_.meaning_of(value.heading).content == MetricMeaning::Content::Text) continue;
        evidence.observe(without_instances(value.text), value.line);
      }
    }
    mark_ = evidence.decide(chosen_mark_);
    info.partial = source->was_cut();
    std::tie(info.digest, info.bytes) = digest_stream(rewound(*input_));
    size_ = info.bytes;
    return info;
  }

  void read(RecordSink& sink) override {
    Diagnostics diagnostics;
    const auto source = open_(rewound(*input_), allow_cut_, diagnostics);
    ActionBuilder builder(catalog_, mark_, diagnostics);
    while (std::optional<PrintedLaunch> launch = source->next()) {
      sink.add(builder.build(std::move(*launch)),
               static_cast<double>(source->bytes_read()) / static_cast<double>(size_));
    }
    diagnostics.send_to(sink);
  }

 private:
  std::string format_;
  OpenLaunches open_;
  std::unique_ptr<std::istream> input_;
  std::optional<DecimalMark> chosen_mark_;
  bool allow_cut_;
  MetricCatalog catalog_;
  DecimalMark mark_ = DecimalMark::Point;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Reader> make_printed_reader(std::string_view format, OpenLaunches open,
                                            std::unique_ptr<std::istream> input,
                                            const IngestOptions& options) {
  return std::make_unique<PrintedReader>(format, open, std::move(input), options);
}

}  // namespace profdb::ingest
