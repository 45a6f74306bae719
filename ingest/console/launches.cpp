// What `ncu` prints without --csv, among whatever the program printed:
//
//   [9267] a.out@127.0.0.1
//     gemm(float *) (16, 16, 1)x(512, 1, 1), Context 1, Stream 7, Device 0, CC 8.6
//       Section: GPU Speed Of Light Throughput
//       ----------- ----------- ------------
//       Metric Name Metric Unit Metric Value
//       ----------- ----------- ------------
//       Duration             us       431.84
//       ----------- ----------- ------------
//
//       OPT   Est. Speedup: 12.5%
//             The grid is too small ...
//
// Older versions have a date in place of the shape, and tables without a header.

#include <re2/re2.h>

#include <utility>

#include "ingest/console/launch_page.h"
#include "ingest/printed/reader.h"

namespace profdb::ingest::console {
namespace {

std::optional<PrintedLaunch> parse_heading(std::string_view line) {
  static const RE2 kHeading(R"(\s*(\S.*?))"
                            R"((?: (\([\d, ]+\))x(\([\d, ]+\)))?(?:, (\d{4}-\w+-\d+ [\d:]+))?)"
                            R"(, (?:Green )?Context ([^,]+)(?:, Green Context [^,]+)?, Streams? ([^,]+))"
                            R"((?:, Device ([^,]+))?(?:, CC (\S+))?\s*)",
                            RE2::Latin1);
  if (line.find(", Stream") == std::string_view::npos) return std::nullopt;
  PrintedLaunch launch;
  const bool fits =
      RE2::FullMatch(std::string(line), kHeading, &launch.kernel, &launch.grid, &launch.block, &launch.time,
                     &launch.context, &launch.stream, &launch.device_index, &launch.compute_capability);
  return fits ? std::optional(std::move(launch)) : std::nullopt;
}

class ConsoleLaunches final : public LaunchSource {
 public:
  explicit ConsoleLaunches(Pass& pass) : pass_(pass) {}

  std::optional<PrintedLaunch> next() override {
    while (const std::optional<std::string_view> line = pass_.lines.next()) {
      if (pass_.take_message(*line) || take_process(*line)) continue;
      if (std::optional<PrintedLaunch> launch = parse_heading(*line)) {
        std::optional<PrintedLaunch> finished = finish_page();
        start_page(std::move(*launch));
        if (finished) return finished;
      } else if (page_) {
        page_->add(*line, pass_.lines.number());
      }
    }
    if (page_ && page_->breaks_off()) {
      pass_.cut_short("in a table,", pass_.lines.number());
      page_.reset();
    }
    return finish_page();
  }

  std::string why_empty() const override { return pass_.with_messages("it has no whole launch"); }

 private:
  /// A program's last words may lack a line end, and so stand in front of this line.
  bool take_process(std::string_view line) {
    static const RE2 kProcess(R"(\[(\d+)\] ([^\[@]+)@([\w.:-]+)\s*$)");
    return line.find('@') != std::string_view::npos &&
           RE2::PartialMatch(std::string(line), kProcess, &process_id_, &process_name_, &host_);
  }

  void start_page(PrintedLaunch launch) {
    require_utf8(launch.kernel, pass_.lines.number());
    launch.process_id = process_id_;
    launch.process_name = process_name_;
    launch.host = host_;
    page_.emplace(std::move(launch), pass_.diagnostics);
  }

  std::optional<PrintedLaunch> finish_page() {
    if (!page_) return std::nullopt;
    PrintedLaunch launch = page_->finish(pass_.lines.number());
    page_.reset();
    return launch;
  }

  Pass& pass_;
  std::string process_id_;
  std::string process_name_;
  std::string host_;
  std::optional<LaunchPage> page_;
};

bool begins_launch(std::string_view line) { return parse_heading(line).has_value(); }

}  // namespace

Format input_format() { return printed_format<ConsoleLaunches>("ncu-console", begins_launch); }

}  // namespace profdb::ingest::console
