#include "ingest/ncu/result.h"

#include <array>

#include "ingest/ncu/message.h"
#include "ingest/ncu/module_index.h"
#include "ingest/ncu/nvtx_state.h"
#include "ingest/ncu/rule_result.h"
#include "ingest/ncu/section.h"

namespace profdb::ingest::ncu {
namespace {

constexpr std::size_t kMostKeptSections = 1000;

/// What a field means. The four kinds of result have mostly the same fields, under different numbers.
enum Role : std::uint8_t {
  kKept,     ///< Not interpreted, but stored as it is.
  kDropped,  ///< The same in every launch, or a handle that meant something only in the profiled process.
  kThread,
  kApiCall,
  kMangledName,
  kName,
  kDemangledName,
  kRenamed,
  kGrid,
  kBlock,
  kComment,
  kMetric,
  kTime,
  kSource,
  kReference,
  kSection,
  kRuleResult,
  kNvtx,
  kContext,
  kStream,
  kClock,
  kContextName,
  kStreamName,
  kNativeStack,
  kPythonStack,
};

using Roles = std::array<Role, 37>;

constexpr Roles roles(std::initializer_list<std::pair<std::size_t, Role>> numbered, Roles table = {}) {
  for (const auto& [number, role] : numbered) table[number] = role;
  return table;
}

// clang-format off
constexpr Roles kKernelRoles = roles({
    {1, kThread}, {2, kApiCall}, {3, kDropped}, {4, kDropped}, {5, kMangledName}, {6, kName}, {7, kDemangledName},
    {8, kDropped}, {9, kDropped}, {10, kGrid}, {11, kBlock}, {12, kComment}, {13, kMetric}, {14, kTime},
    {15, kSource}, {16, kDropped}, {17, kSection}, {19, kRuleResult}, {21, kNvtx}, {22, kContext}, {23, kStream},
    {25, kClock}, {26, kContextName}, {27, kStreamName}, {28, kNativeStack}, {31, kRenamed}, {32, kPythonStack}});
constexpr Roles kCommonRoles = roles({
    {1, kThread}, {2, kApiCall}, {3, kComment}, {4, kMetric}, {5, kTime}, {6, kDropped}, {7, kSection},
    {10, kNvtx}, {11, kContext}});
constexpr Roles kRangeRoles = roles({
    {12, kClock}, {13, kContextName}, {14, kNativeStack}, {15, kReference}, {17, kPythonStack}, {20, kRuleResult}},
    kCommonRoles);
constexpr Roles kStreamRoles = roles({
    {12, kStream}, {13, kClock}, {14, kContextName}, {15, kStreamName}, {16, kNativeStack}, {17, kReference}},
    kCommonRoles);
constexpr Roles kCommandListRoles = roles({{18, kName}, {21, kRuleResult}, {22, kPythonStack}}, kStreamRoles);
constexpr Roles kGraphRoles = roles({{19, kPythonStack}, {22, kRuleResult}}, kStreamRoles);
// clang-format on

struct Layout {
  db::Workload workload;
  Roles roles;
  std::string_view default_name;  ///< As ncu_report has it.
};

const Layout& layout_of(EntryKind kind) {
  static constexpr Layout kLayouts[] = {{db::Workload::Kernel, kKernelRoles, ""},
                                        {db::Workload::Range, kRangeRoles, "range"},
                                        {db::Workload::CommandList, kCommandListRoles, "cmdlist"},
                                        {db::Workload::Graph, kGraphRoles, "graph"}};
  return kLayouts[static_cast<int>(kind) - static_cast<int>(EntryKind::Kernel)];
}

db::Dim3 decode_size(std::string_view message) {
  return {integer_field(message, 1), integer_field(message, 2), integer_field(message, 3)};
}

void add_frames(std::string_view stack, std::string_view language, std::vector<db::StackFrame>& frames) {
  std::erase_if(frames, [&](const db::StackFrame& frame) { return frame.language == language; });
  std::uint32_t depth = 0;
  for_each_field(stack, 1, [&](std::string_view frame) {
    frames.push_back({.language = language,
                      .depth = depth++,
                      .module = text_field(frame, 1),
                      .pc = integer_field(frame, 2),
                      .function = text_field(frame, 4),
                      .file = text_field(frame, 3),
                      .line = static_cast<std::uint32_t>(integer_field(frame, 5))});
  });
}

/// Reads a field that needs nothing but the action to go into.
void read_plain_field(Role role, Message& field, db::Action& action) {
  const auto add_property = [&](const char* name) {
    if (const std::string_view text = field.bytes(); !text.empty()) action.properties[name] = text;
  };
  // clang-format off
  switch (role) {
    case kThread:        action.thread_id = field.int64(); break;
    case kApiCall:       action.api_call_id = field.int64(); break;
    case kName:          action.name = field.bytes(); break;
    case kMangledName:   action.mangled_name = field.bytes(); break;
    case kDemangledName: action.demangled_name = field.bytes(); break;
    case kGrid:          action.grid = decode_size(field.bytes()); break;
    case kBlock:         action.block = decode_size(field.bytes()); break;
    case kTime:          action.unix_time = field.int64(); break;
    case kContext:       action.context_id = field.int64(); break;
    case kStream:        action.stream_id = field.int64(); break;
    case kClock:         action.clock_locked = integer_field(field.bytes(), 2) != 0; break;
    case kRuleResult:    action.rule_results.push_back(decode_rule_result(field.bytes())); break;
    case kNativeStack:   add_frames(field.bytes(), "native", action.call_stack); break;
    case kPythonStack:   add_frames(field.bytes(), "python", action.call_stack); break;
    case kRenamed:       add_property("renamed"); break;
    case kComment:       add_property("comment"); break;
    case kContextName:   add_property("context_name"); break;
    case kStreamName:    add_property("stream_name"); break;
    default:             break;
  }
  // clang-format on
}

void fill_in_names(const Layout& layout, db::Action& action) {
  if (action.name.empty())
    action.name = action.mangled_name.empty() ? layout.default_name : action.mangled_name;
  if (layout.workload != db::Workload::Kernel) action.mangled_name = action.name;
}

}  // namespace

Result ResultDecoder::decode(const Entry& entry) {
  const Layout& layout = layout_of(entry.kind);
  Result result{.action = {.workload = layout.workload}};
  db::Action& action = result.action;
  std::optional<std::string_view> nvtx;
  std::string kept;

  for (Message field(entry.bytes); field.next();) {
    switch (const Role role = field.number() < layout.roles.size() ? layout.roles[field.number()] : kKept) {
      case kMetric:
        if (std::optional<db::Metric> metric = metrics_.decode(field.bytes())) {
          action.metrics.push_back(std::move(*metric));
        } else {
          result.has_all_names = false;
        }
        break;
      case kSection:
        action.sections.push_back(section(field.bytes()));
        break;
      case kSource:
        result.own_source = field.bytes();
        result.module_references = {reference_of(result.own_source)};
        break;
      case kReference:
        result.module_references.push_back(field.uint64());
        break;
      case kNvtx:
        nvtx = field.bytes();
        break;
      case kKept:
        kept += field.encoded();
        break;
      default:
        read_plain_field(role, field, action);
    }
  }

  fill_in_names(layout, action);
  if (nvtx) action.nvtx = decode_nvtx_state(*nvtx, action.thread_id.value_or(0));
  if (!kept.empty()) action.extra = make_blob(kept);
  return result;
}

std::shared_ptr<const db::Section> ResultDecoder::section(std::string_view message) {
  if (sections_.size() > kMostKeptSections) sections_.clear();
  std::shared_ptr<const db::Section>& known = sections_[digest_of(message)];
  if (!known) known = std::make_shared<const db::Section>(decode_section(message));
  return known;
}

}  // namespace profdb::ingest::ncu
