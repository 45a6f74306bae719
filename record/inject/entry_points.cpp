// What NVTX calls. It runs both entry points once for each shared object that uses it.

#include <bit>
#include <cerrno>
#include <span>
#include <type_traits>

#include "record/inject/nvtx_abi.h"
#include "record/inject/recorder.h"

namespace profdb::inject {
namespace {

using nvtx::Handle;
using nvtx::PayloadData;
using nvtx::RangeId;
using Attributes = const nvtx::EventAttributes*;

constexpr Handle kDefaultDomain = 0;

Recorder& recorder() { return *Recorder::instance(); }

Details details_of(const char* message) { return {nvtx::MessageType::Narrow, message}; }
Details details_of(const wchar_t* message) { return {nvtx::MessageType::Wide, message}; }
Details details_of() { return {}; }

Details details_of(const PayloadData* payloads, std::size_t count) {
  return {.payloads = {payloads, payloads != nullptr ? count : 0}};
}

Details details_of(Attributes attributes) {
  if (attributes == nullptr) return {};
  Details details{attributes->message_type, attributes->message, attributes->category};
  if (attributes->payload_type == nvtx::kExtendedPayload && attributes->payload_count > 0) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* payloads = reinterpret_cast<const PayloadData*>(attributes->payload);
    details.payloads = details_of(payloads, attributes->payload_count).payloads;
  } else if (attributes->payload_type <= static_cast<std::uint32_t>(spool::ValueType::Float)) {
    details.value_type = static_cast<spool::ValueType>(attributes->payload_type);
    details.value = attributes->payload;
  }
  return details;
}

// NVTX has each of these for several ways to describe the event.

template <class... Args>
void mark(Handle domain, Args... args) {
  recorder().write(spool::Kind::Mark, domain, 0, details_of(args...));
}

template <class... Args>
int push(Handle domain, Args... args) {
  return recorder().push(domain, details_of(args...));
}

template <class... Args>
int pop(Handle domain, Args... args) {
  return recorder().pop(domain, details_of(args...));
}

template <class... Args>
RangeId start(Handle domain, Args... args) {
  return recorder().start(domain, details_of(args...));
}

template <class... Args>
void end(Handle domain, RangeId range, Args... args) {
  recorder().write(spool::Kind::End, domain, range, details_of(args...));
}

template <class Char>
void name_category(Handle domain, std::uint32_t category, const Char* name) {
  recorder().spool().define(spool::Kind::CategoryName, spool::pack(domain, category, copy_string(name)));
}

template <class Char>
void name_thread(std::uint32_t thread_id, const Char* name) {
  recorder().spool().define(spool::Kind::ThreadName, spool::pack(thread_id, copy_string(name)));
}

template <class Char>
Handle register_string(Handle /*domain*/, const Char* text) {
  return recorder().catalog().add_string(copy_string(text));
}

template <class Char>
Handle create_domain(const Char* name) {
  return name != nullptr ? recorder().catalog().add_domain(copy_string(name)) : kDefaultDomain;
}

template <class Given, class Definition>
std::uint64_t register_type(std::string_view what, Handle domain, Given given, Definition (*copy)(Given)) {
  Definition definition;
  try {
    definition = copy(given);
    return recorder().catalog().add(domain, definition);
  } catch (const Error& error) {
    const std::string name = definition.name.empty() ? "without a name" : '"' + definition.name + '"';
    recorder().report("bad_schema", fmt::format("{} {} was refused: {}", what, name, error.what()));
    return 0;
  }
}

std::uint64_t register_schema(Handle domain, const nvtx::SchemaAttributes* attributes) {
  return register_type("a schema", domain, attributes, copy_schema);
}

std::uint64_t register_enum(Handle domain, const nvtx::EnumAttributes* attributes) {
  return register_type("an enum", domain, attributes, copy_enum);
}

std::uint64_t register_scope(Handle /*domain*/, const nvtx::ScopeAttributes* attributes) {
  return attributes != nullptr ? recorder().catalog().id_for(attributes->id) : 0;
}

std::uint64_t register_time_domain(Handle domain, const nvtx::TimeDomainAttributes* attributes) {
  return attributes != nullptr ? recorder().catalog().add(domain, *attributes) : 0;
}

template <class... Data>
void set_timer(Handle domain, std::uint64_t clock, std::uint64_t /*flags*/, std::int64_t (*read)(Data...),
               Data... data) {
  if (read != nullptr) recorder().catalog().add_timer(domain, clock, [=] { return read(data...); });
}

void sync_point(Handle domain, std::uint64_t from, std::uint64_t to, std::int64_t from_ticks,
                std::int64_t to_ticks) {
  recorder().spool().define(spool::Kind::SyncPoint, spool::pack(domain, from, to, from_ticks, to_ticks));
}

void sync_points(Handle domain, std::uint64_t from, std::uint64_t to, const nvtx::SyncPoint* points,
                 std::size_t count) {
  for (const nvtx::SyncPoint& point : std::span(points, points != nullptr ? count : 0))
    sync_point(domain, from, to, point.from, point.to);
}

void set_slope(Handle domain, std::uint64_t from, std::uint64_t to, double slope, std::int64_t from_ticks,
               std::int64_t to_ticks) {
  recorder().spool().define(spool::Kind::ClockSlope, spool::pack(domain, from, to, from_ticks, to_ticks,
                                                                 std::bit_cast<std::uint64_t>(slope)));
}

/// An event whose payloads hold its times.
void submit(Handle domain, const PayloadData* payloads, std::size_t count) {
  recorder().catalog().sample_clocks(domain);
  recorder().write(spool::Kind::Deferred, domain, 0, details_of(payloads, count));
}

void submit_batch(Handle domain, const nvtx::EventBatch* batch) {
  if (batch != nullptr) recorder().submit_batch(domain, *batch);
}

/// Set during a call, so that one from a signal handler cannot write into the middle of its record.
thread_local bool busy = false;

/// The program sees no exception and no change of errno. A call that fails is counted, and returns what NVTX
/// takes for failure.
template <auto Handler, class Result, class... Args>
Result guarded(Args... args) noexcept {
  struct Restore {
    const int error = errno;
    const bool was_busy = std::exchange(busy, true);
    ~Restore() {
      busy = was_busy;
      errno = error;
    }
  } const restore;
  try {
    if (!restore.was_busy) return Handler(args...);
  } catch (...) {  // NOLINT(bugprone-empty-catch): counted below
  }
  recorder().spool().count_dropped();
  return static_cast<Result>(std::is_same_v<Result, int> ? -1 : 0);
}

template <auto Handler, class Result, class... Args>
Result in_default_domain(Args... args) {
  return Handler(kDefaultDomain, args...);
}

template <auto Handler, class Result, class... Args>
nvtx::Function erase(Result (* /*deduced*/)(Args...)) {
  return reinterpret_cast<nvtx::Function>(&guarded<Handler, Result, Args...>);
}

template <auto Handler, class Result, class... Args>
nvtx::Function erase_without_domain(Result (* /*deduced*/)(Handle, Args...)) {
  return erase<&in_default_domain<Handler, Result, Args...>>(&in_default_domain<Handler, Result, Args...>);
}

/// A handler, in the form that a slot holds.
template <auto Handler>
nvtx::Function handler() {
  return erase<Handler>(Handler);
}

/// The same for a call that has no domain argument.
template <auto Handler>
nvtx::Function global() {
  return erase_without_domain<Handler>(Handler);
}

struct Slot {
  std::size_t index;
  nvtx::Function function;
};

bool fill(const nvtx::CallbackTable& table, nvtx::Module module, std::initializer_list<Slot> slots) {
  nvtx::Function** addresses = nullptr;
  unsigned count = 0;
  if (table.get_slots(module, &addresses, &count) == 0 || addresses == nullptr) return false;
  for (const auto& [index, function] : slots) {
    if (index < count && addresses[index] != nullptr) *addresses[index] = function;
  }
  return true;
}

bool attach_to_core(const nvtx::CallbackTable& table) {
  using Narrow = const char*;
  using Wide = const wchar_t*;
  // NVTX turns the slots that stay empty into functions that do nothing. Version 1 has no domains.
  fill(table, nvtx::Module::Domains,
       {{1, handler<mark<Attributes>>()},
        {2, handler<start<Attributes>>()},
        {3, handler<end<>>()},
        {4, handler<push<Attributes>>()},
        {5, handler<pop<>>()},
        {8, handler<name_category<char>>()},
        {9, handler<name_category<wchar_t>>()},
        {10, handler<register_string<char>>()},
        {11, handler<register_string<wchar_t>>()},
        {12, handler<create_domain<char>>()},
        {13, handler<create_domain<wchar_t>>()}});
  return fill(table, nvtx::Module::Core,
              {{1, global<mark<Attributes>>()},
               {2, global<mark<Narrow>>()},
               {3, global<mark<Wide>>()},
               {4, global<start<Attributes>>()},
               {5, global<start<Narrow>>()},
               {6, global<start<Wide>>()},
               {7, global<end<>>()},
               {8, global<push<Attributes>>()},
               {9, global<push<Narrow>>()},
               {10, global<push<Wide>>()},
               {11, global<pop<>>()},
               {12, global<name_category<char>>()},
               {13, global<name_category<wchar_t>>()},
               {14, handler<name_thread<char>>()},
               {15, handler<name_thread<wchar_t>>()}});
}

void attach_to_payloads(const nvtx::ExtensionSegment& segment) {
  using Data = const PayloadData*;
  // Slot 7 stays empty, which tells the program that every domain is enabled.
  const Slot slots[] = {{0, handler<register_schema>()},
                        {1, handler<register_enum>()},
                        {2, handler<mark<Data, std::size_t>>()},
                        {3, handler<push<Data, std::size_t>>()},
                        {4, handler<pop<Data, std::size_t>>()},
                        {5, handler<start<Data, std::size_t>>()},
                        {6, handler<end<Data, std::size_t>>()},
                        {8, handler<now>()},
                        {9, handler<register_time_domain>()},
                        {10, handler<set_timer<>>()},
                        {11, handler<set_timer<void*>>()},
                        {12, handler<register_scope>()},
                        {13, handler<sync_point>()},
                        {14, handler<sync_points>()},
                        {15, handler<set_slope>()},
                        {16, handler<submit>()},
                        {17, handler<submit_batch>()}};
  for (const auto& [index, function] : slots) {
    if (index < segment.slot_count) segment.slots[index] = reinterpret_cast<std::intptr_t>(function);
  }
}

}  // namespace

extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    nvtx::GetExportTable get_export_table) noexcept try {
  const auto* table = static_cast<const nvtx::CallbackTable*>(get_export_table(nvtx::kCallbackTable));
  return table != nullptr && Recorder::instance() != nullptr && attach_to_core(*table) ? 1 : 0;
} catch (...) {
  return 0;
}

extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtxExtension(
    const nvtx::ExtensionInfo* info) noexcept try {
  if (Recorder::instance() == nullptr || info->extension != nvtx::kPayloadExtension) return 0;
  if ((info->compatibility != 0x0103 && info->compatibility != 0x0104) || info->segment_count == 0) {
    recorder().report("unknown_extension",
                      fmt::format("payloads are left out, as their NVTX extension has the "
                                  "compatibility id {:#06x}, not 0x0103 or 0x0104",
                                  info->compatibility));
    return 0;
  }
  recorder().catalog().adjust_types(info->types);
  attach_to_payloads(info->segments[0]);
  return 1;
} catch (...) {
  return 0;
}

}  // namespace profdb::inject
