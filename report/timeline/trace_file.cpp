#include "report/timeline/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/json.h"

namespace profdb::report {
namespace {

constexpr std::size_t kMostLanes = 256;
constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

/// The format's unit. Dividing as a double would lose nanoseconds.
std::string microseconds(std::int64_t ns) {
  ns = std::max<std::int64_t>(ns, 0);
  return fmt::format("{}.{:03}", ns / 1000, ns % 1000);
}

}  // namespace

TraceFile::TraceFile(OutputFile& file) : file_(file) {
  file_.write(R"({"displayTimeUnit": "ns", "traceEvents": [)");
}

TraceFile::Place TraceFile::add_span(const Track& track, const Event& event) {
  std::int64_t end_ns = kNever;
  if (event.duration_ns && __builtin_add_overflow(event.start_ns, *event.duration_ns, &end_ns))
    end_ns = kNever;
  const Place drawn = place(track, event.start_ns, end_ns);
  write(event.duration_ns ? fmt::format(R"("ph":"X","dur":{})", microseconds(*event.duration_ns))
                          : R"("ph":"B")",
        drawn, event);
  return drawn;
}

void TraceFile::add_instant(const Track& track, const Event& event) {
  write(R"("ph":"i","s":"t")", place(track, event.start_ns, event.start_ns), event);
}

void TraceFile::add_counter(const std::string& process, const Event& event) {
  const std::size_t pid = pid_of(process);
  write(R"("ph":"C")", {pid, pid, event.start_ns}, event);
}

void TraceFile::add_arrow(const Place& from, const Place& to) {
  ++last_id_;
  for (const auto& [phase, end] : {std::pair(R"("s")", from), std::pair(R"("f","bp":"e")", to)}) {
    write_line(fmt::format(R"({{"ph":{},"cat":"ac2g","name":"launch","id":{},"pid":{},"tid":{},"ts":{}}})",
                           phase, last_id_, end.pid, end.tid, microseconds(end.start_ns)));
  }
}

std::size_t TraceFile::finish() {
  file_.write("\n]}\n");
  file_.commit();
  return events_;
}

std::size_t TraceFile::pid_of(const std::string& process) {
  std::size_t& pid = pids_[process];
  if (pid == 0) {
    pid = ++last_id_;
    write_line(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", pid,
                           json_string(process)));
  }
  return pid;
}

TraceFile::Place TraceFile::place(const Track& track, std::int64_t start_ns, std::int64_t end_ns) {
  const std::size_t pid = pid_of(track.process);
  std::vector<Lane>& lanes = lanes_[track];
  for (Lane& lane : lanes) {
    std::vector<std::int64_t>& open = lane.open_ends;
    while (!open.empty() && open.back() <= start_ns) open.pop_back();
    if (open.empty() || (track.nests && end_ns <= open.back())) {
      open.push_back(end_ns);
      return {pid, lane.tid, start_ns};
    }
  }
  if (lanes.size() < kMostLanes) {
    lanes.push_back({++last_id_, {end_ns}});
    const std::string name =
        lanes.size() == 1 ? track.name : fmt::format("{} ({})", track.name, lanes.size());
    write_line(fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})", pid,
                           last_id_, json_string(name)));
  }
  return {pid, lanes.back().tid, start_ns};
}

void TraceFile::write(std::string_view phase, const Place& place, const Event& event) {
  ++events_;
  write_line(fmt::format(R"({{{},"cat":{},"name":{},"pid":{},"tid":{},"ts":{},"args":{{{}}}}})", phase,
                         json_string(event.category), json_string(event.name), place.pid, place.tid,
                         microseconds(event.start_ns), event.args));
}

void TraceFile::write_line(std::string_view object) {
  file_.write(std::exchange(is_empty_, false) ? "\n" : ",\n");
  file_.write(object);
}

}  // namespace profdb::report
