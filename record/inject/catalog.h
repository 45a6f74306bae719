#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "record/inject/nvtx_abi.h"
#include "record/inject/spool.h"
#include "record/payload/registry.h"

namespace profdb::inject {

/// Nanoseconds on CLOCK_MONOTONIC.
std::int64_t now();

/// A name or message as UTF-8; empty for null.
std::string copy_string(const char* text);
std::string copy_string(const wchar_t* text);

/// What the program has registered: domains, strings, schemas, enums and clocks. Each is also written to the
/// spool. Safe from many threads.
class Catalog {
 public:
  using Timer = std::function<std::int64_t()>;

  explicit Catalog(Spool& spool) : spool_(spool) {}

  /// Each library of a program creates its domains again, so one name has one handle.
  nvtx::Handle add_domain(const std::string& name);
  nvtx::Handle add_string(const std::string& text);
  void adjust_types(const nvtx::TypeInfo* table);

  /// Return the id. Throw an Error that says what is invalid.
  std::uint64_t add(nvtx::Handle domain, const payload::Schema& schema);
  std::uint64_t add(nvtx::Handle domain, const payload::Enum& enumeration);

  /// The id of a scope or time domain: the one that the program chose, else a new one.
  std::uint64_t id_for(std::uint64_t chosen) { return chosen != 0 ? chosen : next_id_++; }
  std::uint64_t add(nvtx::Handle domain, const nvtx::TimeDomainAttributes& attributes);
  void add_timer(nvtx::Handle domain, std::uint64_t clock, Timer timer);
  /// Reads the clocks of deferred events beside ours, so that `profdb record` can convert their timestamps.
  /// Each is read again when the time since its first reading has doubled.
  void sample_clocks(nvtx::Handle domain);

  std::optional<payload::Type> find_type(nvtx::Handle domain, std::uint64_t id);

  bool has_domain(nvtx::Handle domain) const { return domain <= domain_count_; }
  /// Until a schema has pointers to follow, payloads are copied without a look at it.
  bool has_pointers() const { return has_pointers_; }

  /// Holding this across fork() leaves the child a consistent catalog. It comes before that of the spool.
  std::mutex& mutex() { return mutex_; }

 private:
  struct Clock {
    Timer timer;
    std::int64_t first_ns = 0;
    std::int64_t last_ns = 0;
  };
  using ClockId = std::pair<nvtx::Handle, std::uint64_t>;

  payload::Registry& registry(nvtx::Handle domain);
  void watch(const ClockId& id, Timer timer);
  /// One of NVTX's own clocks. It does nothing for those that cannot be read, or that are ours.
  void watch(const ClockId& id);
  std::int64_t read(const ClockId& id, const Timer& timer);

  Spool& spool_;
  std::mutex mutex_;
  std::unordered_map<std::string, nvtx::Handle> domains_;
  std::unordered_map<std::string, nvtx::Handle> strings_;
  payload::TypeTable types_;
  std::map<nvtx::Handle, payload::Registry> registries_;
  std::map<ClockId, Clock> clocks_;
  std::atomic<bool> has_clocks_ = false;
  std::atomic<std::uint64_t> next_id_ = payload::kFirstDynamicId;
  std::atomic<std::size_t> domain_count_ = 0;
  std::atomic<bool> has_pointers_ = false;
};

/// Copy what the field mask vouches for. Throw an Error where something required is missing.
payload::Schema copy_schema(const nvtx::SchemaAttributes* attributes);
payload::Enum copy_enum(const nvtx::EnumAttributes* attributes);

}  // namespace profdb::inject
