#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "record/inject/spool_format.h"
#include "record/payload/schema.h"

namespace profdb::record {

/// Converts the timestamps of one process's deferred events to the clock of its other events. What the
/// program said about its clocks comes first, and then the injection library's own readings of them.
class Clocks {
 public:
  /// From the best to the worst.
  enum class Fit : std::uint8_t {
    Exact,
    Assumed,    ///< It names no clock, although its domain has some, and was taken to be on ours.
    OwnOrigin,  ///< In nanoseconds, but nothing tells when its clock began.
    Ticks,      ///< Unchanged, as nothing tells how fast its clock runs.
  };
  struct Time {
    std::int64_t value = 0;
    Fit fit = Fit::Exact;
  };

  /// A definition of the kinds TimeDomain, SyncPoint, ClockSlope or ClockReading. All come before convert().
  void add(spool::Kind kind, spool::Unpacker fields);

  Time convert(std::uint64_t domain, payload::ClockOfEntry clock, std::int64_t ticks);

 private:
  using Clock = std::pair<std::uint64_t, std::uint64_t>;  ///< The NVTX domain and the id.

  /// How the ticks of one clock become those of another.
  struct Link {
    std::map<std::int64_t, std::int64_t> points;
    std::optional<long double> slope;  ///< Without one, the points give it.

    long double apply(long double ticks) const;
  };
  using Links = std::map<Clock, std::map<Clock, Link>>;

  struct Route {
    std::vector<Link> steps;
    Fit fit = Fit::Ticks;
  };

  static Clock clock_of(std::uint64_t domain, std::uint64_t id);
  static void connect(Links& links, Clock from, Clock to, std::int64_t from_ticks, std::int64_t to_ticks,
                      std::optional<long double> slope);
  void add_time_domain(std::uint64_t domain, spool::Unpacker fields);
  std::optional<long double> rate_of(Clock clock) const;
  std::map<Clock, std::vector<Link>> reachable_from(Clock start, bool with_readings) const;
  Route find_route(Clock start) const;

  Links stated_;
  Links read_;
  std::map<Clock, long double> rates_;           ///< Ticks a second, where the program gave them.
  std::map<Clock, std::uint64_t> time_domains_;  ///< By domain and scope.
  std::set<std::uint64_t> domains_with_clocks_;
  std::map<Clock, Route> routes_;
};

}  // namespace profdb::record
