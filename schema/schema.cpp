#include "schema/schema.h"

#include <string>

namespace profdb {

int version_of(const EmbeddedFile& migration) {
  return std::stoi(std::string(migration.path.substr(migration.path.find('/') + 1)));
}

std::vector<std::string_view> view_names(std::span<const EmbeddedFile> scripts) {
  constexpr std::string_view kCreate = "CREATE VIEW ";
  std::vector<std::string_view> names;
  for (const auto& [path, text] : scripts) {
    for (auto at = text.find(kCreate); at != std::string_view::npos; at = text.find(kCreate, at)) {
      at += kCreate.size();
      names.push_back(text.substr(at, text.find(' ', at) - at));
    }
  }
  return names;
}

std::vector<std::string_view> view_names_of_format(int version) {
  if (version > 2) return view_names(view_files());
  // clang-format off
  std::vector<std::string_view> names = {
      "action_properties", "actions", "call_stacks", "category_names", "devices", "diagnostics", "events",
      "finding_tables", "findings", "focus_metrics", "kernels", "metric_descriptions", "metric_instances",
      "metric_names", "metrics", "nvtx_ranges", "payload_entries", "payload_enum_values", "payload_schemas",
      "previous_actions", "report_properties", "reports", "rule_attachments", "rule_results", "run_tags", "runs",
      "section_metrics", "sections", "source_files", "source_lines", "source_markers", "thread_names",
      "timing_statistics"};
  if (version == 2) names.insert(names.end(), {
      "_previous_kernels", "_run_kernels", "api_calls", "indexed_metrics", "run_notes", "timeline_devices",
      "timeline_gaps", "timeline_idle", "timeline_ranges", "timeline_steps", "transfers"});
  // clang-format on
  return names;
}

}  // namespace profdb
