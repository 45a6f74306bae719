#pragma once

// Writes Trace Event JSON: a list of events, each on a track of a process.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/output_file.h"

namespace profdb::report {

class TraceFile {
 public:
  struct Track {
    std::string process;
    std::string name;
    bool nests = true;  ///< Whether an event that lies inside another is drawn below it.
    auto operator<=>(const Track&) const = default;
  };

  struct Event {
    std::string_view category;
    std::string_view name;
    std::int64_t start_ns = 0;
    std::optional<std::int64_t> duration_ns;
    std::string args;  ///< The members of a JSON object, without its braces.
  };

  /// Where an event was drawn.
  struct Place {
    std::size_t pid = 0;
    std::size_t tid = 0;
    std::int64_t start_ns = 0;
  };

  explicit TraceFile(OutputFile& file);

  /// A track's events must come by start, the longer first. Without a duration, the event never ends.
  Place add_span(const Track& track, const Event& event);
  void add_instant(const Track& track, const Event& event);
  void add_counter(const std::string& process, const Event& event);
  void add_arrow(const Place& from, const Place& to);

  /// Returns the number of events, without arrows and the names of tracks.
  std::size_t finish();

 private:
  /// Viewers drop an event that partly overlaps another of its thread, so a track has as many threads as
  /// that takes.
  struct Lane {
    std::size_t tid = 0;
    std::vector<std::int64_t> open_ends;
  };

  std::size_t pid_of(const std::string& process);
  Place place(const Track& track, std::int64_t start_ns, std::int64_t end_ns);
  void write(std::string_view phase, const Place& place, const Event& event);
  void write_line(std::string_view object);

  OutputFile& file_;
  std::map<std::string, std::size_t> pids_;
  std::map<Track, std::vector<Lane>> lanes_;
  std::size_t last_id_ = 0;  ///< Processes, threads and arrows share the numbers.
  std::size_t events_ = 0;
  bool is_empty_ = true;
};

}  // namespace profdb::report
