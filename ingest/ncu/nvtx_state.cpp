#include <map>
#include <set>

#include "ingest/ncu/message.h"
#include "ingest/ncu/result.h"

namespace profdb::ingest::ncu {
namespace {

using db::NvtxPayloadType;
/// The strings that a program registered with a domain, by handle.
using Strings = std::map<std::uint64_t, std::string_view>;

using namespace nvtx_field;

std::string registered(const Strings& strings, std::uint64_t handle) {
  const auto found = strings.find(handle);
  return found == strings.end() ? "" : std::string(found->second);
}

void decode_payload(std::string_view message, const Strings& strings, db::NvtxRange& range) {
  const std::uint64_t type = integer_field(message, 1);
  if (type == kRegisteredJson) {
    range.payload_type = NvtxPayloadType::Json;
    range.payload = registered(strings, integer_field(message, kUint64));
    return;
  }
  if (type == 0 || type > kRegisteredJson) return;
  range.payload_type = static_cast<NvtxPayloadType>(type);
  for (Message field(message); field.next();) {
    if (field.number() != type + 1) continue;  // each type has the field after its number
    if (field.number() == kDouble) {
      range.payload = field.float64();
    } else if (field.number() == kFloat) {
      range.payload = double{field.float32()};
    } else if (field.number() == kText) {
      range.payload = std::string(field.bytes());
    } else {
      range.payload = field.int64();
    }
  }
}

/// The two kinds of range number their name and attributes differently.
db::NvtxRange decode_range(std::string_view message, std::uint32_t name_field, const Strings& strings) {
  db::NvtxRange range{.name = text_field(message, name_field)};
  for_each_field(message, name_field + 1, [&](std::string_view attributes) {
    range.has_attributes = true;
    range.category = static_cast<std::uint32_t>(integer_field(attributes, kCategory));
    range.color = static_cast<std::uint32_t>(integer_field(bytes_field(attributes, kColor), 2));
    decode_payload(bytes_field(attributes, kPayload), strings, range);
    const std::string_view text = bytes_field(attributes, kMessage);
    range.message = integer_field(text, 1) == kRegisteredMessage ? registered(strings, integer_field(text, 3))
                                                                 : text_field(text, 2);
  });
  if (range.name.empty()) range.name = range.message;
  return range;
}

/// Adds the handles of the registered strings that a list of ranges may refer to.
void add_used_handles(std::string_view list, std::uint32_t attributes_field, std::set<std::uint64_t>& used) {
  for_each_field(list, kRanges, [&](std::string_view range) {
    const std::string_view attributes = bytes_field(range, attributes_field);
    used.insert(integer_field(bytes_field(attributes, kMessage), 3));
    used.insert(integer_field(bytes_field(attributes, kPayload), kUint64));
  });
}

}  // namespace

std::vector<db::NvtxDomain> decode_nvtx_state(std::string_view message, std::int64_t thread_id) {
  struct Known {
    std::size_t index = 0;
    Strings strings;
  };
  std::vector<db::NvtxDomain> domains;
  std::map<std::uint64_t, Known> known;
  for_each_field(message, kDomainInfo, [&](std::string_view info) {
    const std::uint64_t handle = integer_field(info, kId);
    const auto [at, is_new] = known.try_emplace(handle, Known{.index = domains.size()});
    if (is_new) domains.push_back({.handle = handle, .name = text_field(info, 2)});
    Strings& strings = at->second.strings;
    for_each_field(info, 3,
                   [&](std::string_view text) { strings[integer_field(text, kId)] = bytes_field(text, 2); });
  });

  // Like ncu_report, this passes over the ranges of a domain that the state does not describe.
  const auto add_ranges = [&](std::string_view list, auto db::NvtxDomain::* kind, std::uint32_t name_field,
                              bool other_thread) {
    const auto domain = known.find(integer_field(list, kId));
    if (domain == known.end()) return;
    for_each_field(list, kRanges, [&](std::string_view range) {
      std::vector<db::NvtxRange>& ranges = domains[domain->second.index].*kind;
      ranges.push_back(decode_range(range, name_field, domain->second.strings));
      ranges.back().other_thread = other_thread;
    });
  };
  // Where push/pop ranges hold for the whole process, filters see the threads' stacks as one, in this order.
  const bool all_threads = integer_field(message, kScope) == kProcessScope;
  for_each_field(message, kThread, [&](std::string_view thread) {
    const bool other_thread = integer_field(thread, kId) != static_cast<std::uint64_t>(thread_id);
    if (other_thread && !all_threads) return;
    for_each_field(thread, 2, [&](std::string_view stack) {
      add_ranges(stack, &db::NvtxDomain::push_pop, 1, other_thread);
    });
  });
  for_each_field(message, kStartEndDomain,
                 [&](std::string_view list) { add_ranges(list, &db::NvtxDomain::start_end, 2, false); });
  return domains;
}

std::string without_unused_strings(std::string_view message) {
  std::set<std::uint64_t> used;
  for_each_field(message, kThread, [&](std::string_view thread) {
    for_each_field(thread, 2, [&](std::string_view stack) { add_used_handles(stack, 2, used); });
  });
  for_each_field(message, kStartEndDomain, [&](std::string_view list) { add_used_handles(list, 3, used); });

  Encoder state;
  for_each_field(message, kDomainInfo, [&](std::string_view info) {
    Encoder domain;
    domain.encoded(without_field(info, 3));
    for_each_field(info, 3, [&](std::string_view text) {
      if (used.contains(integer_field(text, kId))) domain.bytes(3, text);
    });
    state.message(kDomainInfo, domain);
  });
  return state.encoded(without_field(message, kDomainInfo)).take();
}

}  // namespace profdb::ingest::ncu
