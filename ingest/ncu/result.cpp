#include "ingest/ncu/result.h"

#include "gpu/ncu_format/result_fields.h"
#include "ingest/ncu/message.h"
#include "ingest/ncu/module_index.h"

namespace profdb::ingest::ncu {
namespace {

using enum Role;

constexpr std::size_t kMostKeptSections = 1000;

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

void fill_in_names(const ResultLayout& layout, db::Action& action) {
  if (action.name.empty())
    action.name = action.mangled_name.empty() ? layout.default_name : action.mangled_name;
  if (action.workload != db::Workload::Kernel) action.mangled_name = action.name;
}

}  // namespace

Result ResultDecoder::decode(const Entry& entry) {
  const int workload = static_cast<int>(entry.kind) - static_cast<int>(EntryKind::Kernel);
  const ResultLayout& layout = result_layout(workload);
  static const auto device = std::make_shared<const db::Device>(db::Device{.vendor = db::kNvidia});
  Result result{
      .action = {.workload = static_cast<db::Workload>(workload), .device = device, .has_all_metrics = true}};
  db::Action& action = result.action;
  std::optional<std::string_view> nvtx;
  Encoder kept;

  for (Message field(entry.bytes); field.next();) {
    switch (const Role role = layout.role_of(field.number())) {
      case kMetric:
        if (std::optional<db::Metric> metric = metrics_.decode(field.bytes())) {
          if (metrics_.was_sampled() && !metric->name.starts_with(kSampledPrefix)) {
            kept.bytes(kKeptSampledMetric, metric->name);
          }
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
        kept.bytes(field.number(), without_unused_strings(*nvtx));
        break;
      case kClock: {
        const std::string_view status = field.bytes();
        action.clock_locked = integer_field(status, 2) != 0;
        if (integer_field(status, 1) != integer_field(status, 2)) kept.bytes(field.number(), status);
        break;
      }
      case kRuleResult: {
        std::vector<std::string> table_styles;
        action.rule_results.push_back(decode_rule_result(field.bytes(), table_styles));
        for (const std::string& style : table_styles) kept.bytes(kKeptTableStyle, style);
        break;
      }
      default:
        if (is_kept(role)) {
          kept.encoded(field.encoded());
        } else {
          read_plain_field(role, field, action);
        }
    }
  }

  fill_in_names(layout, action);
  if (nvtx) action.nvtx = decode_nvtx_state(*nvtx, action.thread_id.value_or(0));
  if (std::string fields = kept.take(); !fields.empty()) {
    action.properties.merge(properties_of_kept_fields(fields, layout));
    if (fields != last_kept_) last_blob_ = make_blob(fields);
    last_kept_ = std::move(fields);
    action.extra = last_blob_;
  }
  return result;
}

std::shared_ptr<const db::Section> ResultDecoder::section(std::string_view message) {
  if (sections_.size() > kMostKeptSections) sections_.clear();
  std::shared_ptr<const db::Section>& known = sections_[digest_of(message)];
  if (!known) known = std::make_shared<const db::Section>(decode_section(message));
  return known;
}

}  // namespace profdb::ingest::ncu
