#include "record/inject/catalog.h"

#include <algorithm>
#include <ctime>
#include <cwchar>
#include <limits>
#include <span>

#include "base/fail.h"
#include "base/utf8.h"

namespace profdb::inject {
namespace {

template <clockid_t Id>
std::int64_t nanoseconds_of() {
  timespec time{};
  clock_gettime(Id, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

Catalog::Timer timer_of(std::uint64_t clock) {
  using namespace payload::clock_id;  // NOLINT(google-build-using-namespace)
  switch (clock) {
#if defined(__x86_64__)
    case kTsc:
      return [] { return static_cast<std::int64_t>(__builtin_ia32_rdtsc()); };
#elif defined(__aarch64__)
    case kTsc:
      return [] {
        std::int64_t ticks = 0;
        asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
      };
#endif
    case kRealtime:
    case kRealtimeCoarse:
    case kTimespec:
    case kSystemClock:
      return nanoseconds_of<CLOCK_REALTIME>;
    case kMonotonicRaw:
      return nanoseconds_of<CLOCK_MONOTONIC_RAW>;
    case kBootTime:
      return nanoseconds_of<CLOCK_BOOTTIME>;
    default:
      return nullptr;
  }
}

template <class Element>
std::span<const Element> checked_list(const Element* first, std::size_t count) {
  if (first == nullptr || count == 0 || count > payload::kMaxEntries) {
    fail(ErrorKind::BadInput, "it has {} entries, but must have 1 to {}", first != nullptr ? count : 0,
         payload::kMaxEntries);
  }
  return {first, count};
}

payload::ClockOfEntry clock_of(const nvtx::SchemaEntry& entry) {
  constexpr int kLongestChain = 16;
  payload::ClockOfEntry clock;
  const nvtx::Semantics* semantics =
      (entry.flags & payload::entry_flag::kTimestamp) != 0 ? entry.semantics : nullptr;
  for (int i = 0; semantics != nullptr && i < kLongestChain; ++i, semantics = semantics->next) {
    if (semantics->id == nvtx::kTimeSemantics) clock.time_domain = semantics->subject;
    if (semantics->id == nvtx::kScopeSemantics) clock.scope = semantics->subject;
  }
  return clock;
}

}  // namespace

std::int64_t now() { return nanoseconds_of<CLOCK_MONOTONIC>(); }

std::string copy_string(const char* text) { return text != nullptr ? text : ""; }

std::string copy_string(const wchar_t* text) {
  if (text == nullptr) return {};
  const std::string_view units(reinterpret_cast<const char*>(text), std::wcslen(text) * sizeof *text);
  return to_utf8(units, sizeof *text).value_or("\uFFFD");
}

nvtx::Handle Catalog::add_domain(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = domains_.try_emplace(name, domains_.size() + 1);
  if (is_new) spool_.define(spool::Kind::Domain, spool::pack(name));
  domain_count_ = domains_.size();
  return entry->second;
}

nvtx::Handle Catalog::add_string(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = strings_.try_emplace(text, strings_.size() + 1);
  if (is_new) spool_.define(spool::Kind::String, spool::pack(text));
  return entry->second;
}

void Catalog::adjust_types(const nvtx::TypeInfo* table) {
  if (table == nullptr || table[0].align != sizeof *table) return;
  const std::scoped_lock lock(mutex_);
  for (std::size_t id = 1; id < std::min<std::size_t>(table[0].size, payload::TypeTable::kAdjustable); ++id) {
    const auto [size, align] = table[id];
    const payload::Type known = *types_.find(id);
    if (size == 0 || (size == known.size && align == known.align)) continue;
    types_.adjust(id, size, align);
    spool_.define(spool::Kind::TypeSize, spool::pack(id, size, align));
  }
}

std::uint64_t Catalog::add(nvtx::Handle domain, const payload::Schema& schema) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t id = registry(domain).add(schema);
  spool_.define(spool::Kind::Schema, spool::pack(domain, schema));
  if (registry(domain).find(id)->layout->deep_copy) has_pointers_ = true;
  for (const payload::Entry& entry : schema.entries) watch({domain, entry.clock.time_domain});
  return id;
}

std::uint64_t Catalog::add(nvtx::Handle domain, const payload::Enum& enumeration) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t id = registry(domain).add(enumeration);
  spool_.define(spool::Kind::Enum, spool::pack(domain, enumeration));
  return id;
}

std::uint64_t Catalog::add(nvtx::Handle domain, const nvtx::TimeDomainAttributes& attributes) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t id = id_for(attributes.id);
  spool_.define(spool::Kind::TimeDomain,
                spool::pack(domain, id, attributes.scope, attributes.type, attributes.ticks_per_second));
  watch({domain, attributes.type});
  return id;
}

void Catalog::add_timer(nvtx::Handle domain, std::uint64_t clock, Timer timer) {
  const std::scoped_lock lock(mutex_);
  watch({domain, clock}, std::move(timer));
}

void Catalog::sample_clocks(nvtx::Handle domain) {
  if (!has_clocks_) return;
  const std::scoped_lock lock(mutex_);
  // Those of other domains may belong to a library that is no longer loaded.
  for (auto at = clocks_.lower_bound({domain, 0}); at != clocks_.end() && at->first.first == domain; ++at) {
    auto& [id, clock] = *at;
    if (now() - clock.last_ns >= clock.last_ns - clock.first_ns) clock.last_ns = read(id, clock.timer);
  }
}

void Catalog::watch(const ClockId& id, Timer timer) {
  const std::int64_t time = read(id, timer);
  clocks_[id] = {std::move(timer), time, time};
  has_clocks_ = true;
}

void Catalog::watch(const ClockId& id) {
  if (Timer timer = timer_of(id.second); timer && !clocks_.contains(id)) watch(id, std::move(timer));
}

/// The quickest of a few readings counts, as the thread can be interrupted in one.
std::int64_t Catalog::read(const ClockId& id, const Timer& timer) {
  std::int64_t least_ns = std::numeric_limits<std::int64_t>::max();
  std::int64_t best_ticks = 0;
  std::int64_t best_ns = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::int64_t before = now();
    const std::int64_t ticks = timer();
    const std::int64_t taken = now() - before;
    if (taken >= least_ns) continue;
    least_ns = taken;
    best_ticks = ticks;
    best_ns = before + taken / 2;
  }
  spool_.define(spool::Kind::ClockReading, spool::pack(id.first, id.second, best_ticks, best_ns));
  return best_ns;
}

std::optional<payload::Type> Catalog::find_type(nvtx::Handle domain, std::uint64_t id) {
  const std::scoped_lock lock(mutex_);
  return registry(domain).find(id);
}

payload::Registry& Catalog::registry(nvtx::Handle domain) {
  return registries_.try_emplace(domain, types_).first->second;
}

payload::Schema copy_schema(const nvtx::SchemaAttributes* attributes) {
  using Fields = nvtx::SchemaAttributes;
  const auto has = [&](std::uint64_t fields) { return (attributes->field_mask & fields) == fields; };
  if (attributes == nullptr || !has(Fields::kType | Fields::kEntries | Fields::kCount)) {
    fail(ErrorKind::BadInput, "its fieldMask must include the type, the entries and their number");
  }
  payload::Schema schema{.type = static_cast<payload::SchemaType>(attributes->type)};
  for (const nvtx::SchemaEntry& entry : checked_list(attributes->entries, attributes->count)) {
    schema.entries.push_back({entry.flags, entry.type, copy_string(entry.name), entry.detail, entry.offset,
                              copy_string(entry.description), clock_of(entry)});
  }
  if (has(Fields::kName)) schema.name = copy_string(attributes->name);
  if (has(Fields::kFlags)) schema.flags = attributes->flags;
  if (has(Fields::kStaticSize)) schema.static_size = attributes->static_size;
  if (has(Fields::kPackAlign)) schema.pack_align = attributes->pack_align;
  if (has(Fields::kId)) schema.id = attributes->id;
  return schema;
}

payload::Enum copy_enum(const nvtx::EnumAttributes* attributes) {
  using Fields = nvtx::EnumAttributes;
  const auto has = [&](std::uint64_t fields) { return (attributes->field_mask & fields) == fields; };
  if (attributes == nullptr || !has(Fields::kValues | Fields::kCount)) {
    fail(ErrorKind::BadInput, "its fieldMask must include the entries and their number");
  }
  payload::Enum enumeration;
  for (const nvtx::EnumValue& value : checked_list(attributes->values, attributes->count)) {
    enumeration.values.push_back({copy_string(value.name), value.value, value.is_flag != 0});
  }
  if (has(Fields::kName)) enumeration.name = copy_string(attributes->name);
  if (has(Fields::kSize)) enumeration.size = attributes->size;
  if (has(Fields::kId)) enumeration.id = attributes->id;
  return enumeration;
}

}  // namespace profdb::inject
