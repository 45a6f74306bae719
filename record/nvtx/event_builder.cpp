#include "record/nvtx/event_builder.h"

#include <algorithm>
#include <bit>

#include "base/utf8.h"

namespace profdb::record {
namespace {

void set_value(db::Event& event, spool::ValueType type, std::uint64_t bits) {
  using enum spool::ValueType;
  const auto low = static_cast<std::uint32_t>(bits);
  if (type == Uint64) event.value = bits;
  if (type == Int64) event.value = static_cast<std::int64_t>(bits);
  if (type == Double) event.value = std::bit_cast<double>(bits);
  if (type == Uint32) event.value = std::uint64_t{low};
  if (type == Int32) event.value = std::int64_t{static_cast<std::int32_t>(low)};
  if (type == Float) event.value = double{std::bit_cast<float>(low)};
}

/// Empty if the end comes first, or impossibly late.
std::optional<std::int64_t> duration(std::int64_t begin, std::int64_t end) {
  std::int64_t difference = 0;
  if (__builtin_sub_overflow(end, begin, &difference) || difference < 0) return std::nullopt;
  return difference;
}

}  // namespace

EventBuilder::EventBuilder(db::ReportWriter& writer, Definitions& definitions, db::Process process,
                           std::uint64_t inherited_ranges)
    : writer_(writer),
      definitions_(definitions),
      process_(std::move(process)),
      inherited_ranges_(inherited_ranges),
      surroundings_{[&definitions](std::uint64_t handle) { return definitions.registered_string(handle); }} {}

void EventBuilder::add(const SpoolRecord& record) {
  spool::Unpacker fields(record.body);
  if (record.kind == spool::Kind::Problem) {
    auto code = fields.get<std::string>();
    return warn(std::move(code), valid_utf8(fields.get<std::string>()));
  }
  if (record.kind == spool::Kind::Batch) return begin_batch(record.thread_id, fields);
  const Call call{fields.copy<spool::EventRecord>(), record.thread_id,
                  record.body.substr(sizeof(spool::EventRecord)),
                  record.kind == spool::Kind::BatchEvent ? &batches_[record.thread_id] : nullptr};
  switch (record.kind) {
    case spool::Kind::Mark:
      return store(open_draft("mark", call));
    case spool::Kind::Push:
      return push(call);
    case spool::Kind::Pop:
      return pop(call);
    case spool::Kind::Start:
      return pair(call, &Range::start);
    case spool::Kind::End:
      return pair(call, &Range::end);
    case spool::Kind::Deferred:
    case spool::Kind::BatchEvent:
      return store_deferred(call);
    default:
      fail(ErrorKind::BadInput, "an event is of an unknown kind");
  }
}

void EventBuilder::finish() {
  for (auto& [owner, stack] : stacks_) abandon_from(stack, 0);
  for (const auto& [id, range] : half_ranges_) {
    if (range.start) {
      store_range("start_end", *range.start, nullptr);
    } else if (id > inherited_ranges_) {
      warn("unmatched_end", "a range was ended that was not open");
    }
  }
}

// Each push and pop carries its depth, so the stacks stay right where a call was dropped, a thread id is used
// again, or a forked process pops what its parent pushed.

void EventBuilder::push(const Call& call) {
  std::vector<Call>& stack = stacks_[{call.thread_id, call.head.domain}];
  abandon_from(stack, call.head.link);
  stack.push_back(call);
}

void EventBuilder::pop(const Call& call) {
  std::vector<Call>& stack = stacks_[{call.thread_id, call.head.domain}];
  abandon_from(stack, call.head.link + 1);
  if (stack.empty() || stack.back().head.link != call.head.link) return;
  store_range("push_pop", stack.back(), &call);
  stack.pop_back();
}

void EventBuilder::abandon_from(std::vector<Call>& stack, std::uint64_t depth) {
  for (; !stack.empty() && stack.back().head.link >= depth; stack.pop_back()) {
    store_range("push_pop", stack.back(), nullptr);
  }
}

/// A range can end on another thread, whose chunk may come first.
void EventBuilder::pair(const Call& call, std::optional<Call> Range::* side) {
  Range& range = half_ranges_[call.head.link];
  if (!(range.*side)) range.*side = call;
  if (!range.start || !range.end) return;
  store_range("start_end", *range.start, &*range.end);
  half_ranges_.erase(call.head.link);
}

void EventBuilder::store_range(std::string_view kind, const Call& begin, const Call* end) {
  Draft draft = open_draft(kind, begin);
  if (kind == "push_pop") draft.event.depth = begin.head.link;
  if (end != nullptr) {
    apply(*end, draft);
    draft.event.duration_ns = duration(begin.head.time, end->head.time);
  } else {
    warn("unfinished_range", "a range was still open when its thread or process ended, and has no duration");
  }
  store(std::move(draft));
}

void EventBuilder::begin_batch(std::int64_t thread_id, spool::Unpacker fields) {
  Batch& batch = batches_[thread_id];
  fields(batch.scope, batch.flexible.address, batch.offset);
  batch.flexible.bytes = fields.bytes(fields.get<std::size_t>());
  batch.offset = std::min(batch.offset, batch.flexible.bytes.size());
}

void EventBuilder::store_deferred(const Call& call) {
  Draft draft = open_draft("mark", call);
  Clocks::Fit fit = Clocks::Fit::Exact;
  const auto convert = [&](std::optional<std::int64_t> ticks, payload::ClockOfEntry clock) {
    if (!ticks) return ticks;
    if (clock.scope == 0 && call.batch != nullptr) clock.scope = call.batch->scope;
    const Clocks::Time time = definitions_.clocks().convert(call.head.domain, clock, *ticks);
    fit = std::max(fit, time.fit);
    return std::optional(time.value);
  };
  // A schema may name the clock for only one of a range's two times.
  const payload::Decoded& decoded = draft.decoded;
  const auto either = [](payload::ClockOfEntry one, payload::ClockOfEntry other) {
    return one == payload::ClockOfEntry() ? other : one;
  };
  const std::optional<std::int64_t> begin =
      convert(decoded.begin_time, either(decoded.begin_clock, decoded.end_clock));
  const std::optional<std::int64_t> end =
      convert(decoded.end_time, either(decoded.end_clock, decoded.begin_clock));
  warn_of(fit);

  draft.event.start_ns = begin.value_or(end.value_or(call.head.time));
  if (begin && end) {
    const std::uint64_t role = draft.first_schema->schema.flags & payload::schema_flag::kRoleMask;
    draft.event.kind = role == payload::schema_flag::kPushPop ? "push_pop" : "start_end";
    if (fit != Clocks::Fit::Ticks) draft.event.duration_ns = duration(*begin, *end);
    if (!duration(*begin, *end)) draft.decoded.problems.emplace_back("it ends before it begins");
  }
  store(std::move(draft));
}

void EventBuilder::warn_of(Clocks::Fit fit) {
  if (fit == Clocks::Fit::Assumed) {
    warn("foreign_clock",
         "an event names none of its domain's time domains, so its times are taken as nanoseconds");
  } else if (fit == Clocks::Fit::OwnOrigin) {
    warn("foreign_clock",
         "an event's clock has no synchronisation point, so its start counts from that clock's own origin");
  } else if (fit == Clocks::Fit::Ticks) {
    warn("foreign_clock",
         "an event has no duration, and its start is in ticks, as the rate of its clock is unknown; give its "
         "time domain a resolution, a timer source or two synchronisation points");
  }
}

EventBuilder::Draft EventBuilder::open_draft(std::string_view kind, const Call& call) {
  Draft draft{.event = {.name_space = definitions_.domain(call.head.domain).name,
                        .kind = kind,
                        .start_ns = call.head.time,
                        .process = process_,
                        .thread_id = call.thread_id}};
  apply(call, draft);
  return draft;
}

void EventBuilder::apply(const Call& call, Draft& draft) {
  const spool::EventRecord& head = call.head;
  payload::Decoded& decoded = draft.decoded;
  spool::Unpacker fields(call.rest);
  if (head.message != 0 && !head.message_is_handle) {
    decoded.message = fields.bytes(head.message);
  } else if (const std::string* registered = definitions_.registered_string(head.message)) {
    decoded.message = *registered;
  } else if (head.message != 0) {
    warn("bad_handle", "an event's message is a string handle that was never registered");
  }
  if (head.category != 0) decoded.category = head.category;
  set_value(draft.event, head.value_type, head.value);

  const payload::Registry& registry = definitions_.domain(head.domain).registry;
  std::vector<payload::Payload> payloads;
  for (std::size_t i = 0; i < head.payload_count; ++i) {
    const auto record = fields.copy<spool::PayloadRecord>();
    const std::optional<payload::Type> type = registry.find(record.id);
    payloads.push_back({record.id, type, fields.bytes(record.size), record.address});
    if (type && draft.first_schema == nullptr) draft.first_schema = type->layout;
  }
  if (call.batch != nullptr && !call.batch->flexible.bytes.empty() && !payloads.empty()) {
    payloads.front().flexible_data = call.batch->flexible.bytes.substr(call.batch->offset);
    payloads.push_back(call.batch->flexible);
  }
  if (!payloads.empty()) payload::decode(payloads, surroundings_, decoded);
}

void EventBuilder::store(Draft draft) {
  db::Event& event = draft.event;
  const payload::Decoded& decoded = draft.decoded;
  // An event with no message is known by its schema.
  if (decoded.message) {
    event.name = valid_utf8(*decoded.message);
  } else if (draft.first_schema != nullptr) {
    event.name = valid_utf8(draft.first_schema->schema.name);
  }
  if (decoded.category.value_or(0) != 0) event.namespace_id = *decoded.category;
  event.payload = decoded.json();
  for (const std::string& problem : decoded.problems) {
    warn("bad_payload", fmt::format("event \"{}\" of {}: {}", event.name, event.name_space, problem));
  }
  writer_.add(std::move(event));
}

void EventBuilder::warn(std::string code, std::string message) {
  writer_.add(db::Diagnostic{std::move(code), std::move(message)});
}

}  // namespace profdb::record
