#include "ingest/pytorch/sorted_events.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "base/option_name.h"
#include "base/varints.h"
#include "ingest/pytorch/limits.h"

namespace profdb::ingest::pytorch {
namespace {

using Number = TraceEvent::Number;
using KindOfCategory = std::pair<std::string_view, EventKind>;

// Those in capitals are from PyTorch 1.x.
constexpr auto kCategories = std::to_array<KindOfCategory>({
    {"cpu_op", EventKind::Operator},
    {"Operator", EventKind::Operator},
    {"user_annotation", EventKind::Annotation},
    {"python_function", EventKind::Python},
    {"kernel", EventKind::Kernel},
    {"Kernel", EventKind::Kernel},
    {"gpu_memcpy", EventKind::Copy},
    {"Memcpy", EventKind::Copy},
    {"gpu_memset", EventKind::Memset},
    {"Memset", EventKind::Memset},
});

/// The numbers of an event that the sort carries, besides its start.
template <class Event, class Visit>
void for_each_number(Event& event, bool is_on_gpu, const Visit& visit) {
  for (auto* number : {&event.duration_ns, &event.pid, &event.tid, &event.correlation, &event.details})
    visit(*number);
  if (!is_on_gpu) {
    for (auto* number : {&event.sequence, &event.forward_thread}) visit(*number);
    return;
  }
  for (auto* number :
       {&event.device, &event.context, &event.stream, &event.registers, &event.shared_bytes, &event.bytes})
    visit(*number);
  for (auto* shape : {&event.grid, &event.block}) std::ranges::for_each(*shape, visit);
}

/// `name` is the number of the name of work on a GPU. The host's events bring theirs.
std::string_view pack(std::string& bytes, EventKind kind, const TraceEvent& event, std::int64_t name) {
  const bool is_on_gpu = kind > EventKind::Call;
  std::int64_t present = 0;
  int bit = 0;
  for_each_number(event, is_on_gpu,
                  [&](const Number& it) { present |= std::int64_t{it.has_value()} << bit++; });
  bytes.assign(1, static_cast<char>(kind));
  put_varint(bytes, present);
  bytes.append(reinterpret_cast<const char*>(&*event.start_ns), sizeof(std::int64_t));
  for_each_number(event, is_on_gpu, [&](const Number& it) {
    if (it) put_varint(bytes, *it);
  });
  if (is_on_gpu) put_varint(bytes, name);
  if (!is_on_gpu && kind != EventKind::Python) bytes += event.name;
  return bytes;
}

/// Leaves the name in `bytes`.
EventKind unpack(std::string_view& bytes, TraceEvent& event) {
  const auto kind = static_cast<EventKind>(bytes.front());
  bytes.remove_prefix(1);
  std::int64_t present = take_varint(bytes);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&event.start_ns.emplace()), sizeof(std::int64_t)));
  for_each_number(event, kind > EventKind::Call, [&](Number& it) {
    it = (present & 1) != 0 ? Number(take_varint(bytes)) : std::nullopt;
    present >>= 1;
  });
  return kind;
}

}  // namespace

std::optional<EventKind> kind_of(const TraceEvent& event) {
  const auto* found = std::ranges::find(kCategories, event.category, &KindOfCategory::first);
  if (found == kCategories.end())
    return is_call_category(event.category) ? std::optional(EventKind::Call) : std::nullopt;
  if (found->second != EventKind::Kernel) return found->second;
  // Since ROCm 7.1, copies are filed as kernels.
  if (event.name.starts_with("__amd_rocclr_copy") || event.name.starts_with("MEMORY_COPY_"))
    return EventKind::Copy;
  return event.name.starts_with("__amd_rocclr_fill") ? EventKind::Memset : EventKind::Kernel;
}

void fail_on_merged_ranks() {
  fail(ErrorKind::BadInput,
       "it has the traces of several ranks merged into one; ingest the ranks' own files, with one {}",
       option_name("run"));
}

void SortedEvents::add(EventKind kind, const TraceEvent& event) {
  if (kind != EventKind::Python) {
    ++count_;
    first_start_ns_ = std::min(first_start_ns_, *event.start_ns);
    if (event.start_ns > 0) first_after_zero_ns_ = std::min(first_after_zero_ns_, *event.start_ns);
  }
  const std::int64_t number = added_++;
  if (event.start_ns == 0) ++(kind <= EventKind::Call ? at_zero_.on_host : at_zero_.on_gpu);
  if (kind <= EventKind::Call) {
    add_by_time(kind, event, 0, *event.start_ns, number);
    if (kind == EventKind::Call && event.correlation)
      by_call_->add({*event.correlation, *event.start_ns, number},
                    std::string_view(packed_).substr(0, packed_.size() - event.name.size()));
    return;
  }
  auto named = name_ids_.find(event.name);
  if (named == name_ids_.end()) {
    named = name_ids_.emplace(event.name, std::ssize(names_)).first;
    names_.push_back(&named->first);
    name_bytes_ += event.name.size();
    if (name_bytes_ > kMostKernelNameBytes) {
      fail(ErrorKind::BadInput, "the different names of its kernels pass the limit of {} MiB",
           kMostKernelNameBytes >> 20);
    }
  }
  // On a GPU's track, "pid" is the device and "tid" the stream.
  TraceEvent work = event;
  if (!work.device) work.device = event.pid;
  if (!work.stream) work.stream = event.tid;
  work.pid = work.tid = std::nullopt;
  by_call_->add({event.correlation.value_or(0), std::numeric_limits<std::int64_t>::max(), number},
                pack(packed_, kind, work, named->second));
  if (event.duration_ns && event.correlation && work.stream) {
    gpu_rows_.push_back({*work.stream ^ (work.device.value_or(0) << 40), *event.start_ns,
                         *event.start_ns + *event.duration_ns, static_cast<std::int32_t>(*event.correlation),
                         static_cast<std::uint32_t>(number)});
  }
}

void SortedEvents::add_by_time(EventKind kind, const TraceEvent& event, std::int64_t name,
                               std::int64_t host_time_ns, std::int64_t number) {
  // At one time come the host's events, the longest first, and then the GPU's by their start.
  const Sorter::Key key = kind <= EventKind::Call
                              ? Sorter::Key{host_time_ns, -1 - event.duration_ns.value_or(-1),
                                            (static_cast<std::int64_t>(kind) << 56) + number}
                              : Sorter::Key{host_time_ns, 1 + *event.start_ns, number};
  by_time_.add(key, pack(packed_, kind, event, name));
}

std::int64_t SortedEvents::remove_overlong_durations() {
  // A kernel can overlap the next one or two, and the nodes of one graph run side by side.
  constexpr std::size_t kOverlapped = 8;
  std::deque<GpuRow> rows = std::exchange(gpu_rows_, {});
  std::ranges::sort(rows, {}, [](const GpuRow& it) { return std::pair(it.stream, it.start); });
  for (std::size_t first = 0, others = 0; first < rows.size(); ++first) {
    const GpuRow& row = rows[first];
    others = std::max(others, first);
    while (others < rows.size() && rows[others].correlation == row.correlation) ++others;
    const std::size_t last = others + kOverlapped - 1;
    if (last >= rows.size() || rows[last].stream != row.stream || rows[last].end >= row.end ||
        rows[last].correlation == row.correlation) {
      continue;
    }
    if (row.start != 0 || !has_false_zeros_) overlong_.insert(row.number);
  }
  return std::ssize(overlong_);
}

SortedEvents::Counts SortedEvents::remove_false_zeros() {
  constexpr std::int64_t kMinuteNs = 60'000'000'000;
  const bool has_only_zeros = first_after_zero_ns_ == std::numeric_limits<std::int64_t>::max();
  if (first_start_ns_ > 0 || first_after_zero_ns_ <= kMinuteNs || has_only_zeros) return {};
  has_false_zeros_ = true;
  count_ -= at_zero_.on_host + at_zero_.on_gpu;
  first_start_ns_ = first_after_zero_ns_;
  return at_zero_;
}

void SortedEvents::link_calls() {
  TraceEvent call;
  TraceEvent event;
  while (std::optional<Sorter::Record> record = by_call_->next()) {
    const EventKind kind = unpack(record->bytes, event);
    if (has_false_zeros_ && event.start_ns == 0) continue;
    const bool has_call = event.correlation && event.correlation == call.correlation;
    if (kind == EventKind::Call) {
      // Where a runtime call and the driver call inside it share a correlation id, the earlier is kept.
      if (!has_call) call = event;
      if (event.pid != call.pid) fail_on_merged_ranks();
      continue;
    }
    const std::int64_t number = record->key.back();
    if (overlong_.contains(static_cast<std::uint32_t>(number))) event.duration_ns.reset();
    if (has_call) std::tie(event.pid, event.tid) = std::tie(call.pid, call.tid);
    add_by_time(kind, event, take_varint(record->bytes), has_call ? *call.start_ns : *event.start_ns, number);
  }
  by_call_.reset();
}

void SortedEvents::for_each(const std::function<void(EventKind, const TraceEvent&, std::int64_t)>& visit) {
  TraceEvent event;
  while (std::optional<Sorter::Record> record = by_time_.next()) {
    const EventKind kind = unpack(record->bytes, event);
    if (has_false_zeros_ && event.start_ns == 0) continue;
    event.name =
        kind > EventKind::Call ? std::string_view(*names_.at(take_varint(record->bytes))) : record->bytes;
    visit(kind, event, record->key.front());
  }
}

}  // namespace profdb::ingest::pytorch
