#pragma once

// A report's session details, and the names that they have in the `report_properties` view.

#include <cstdint>
#include <span>
#include <string_view>

namespace profdb::ncu_format::session {

enum : std::uint32_t {
  kTime = 2,
  kHost = 3,
  kTarget = 4,
  kDeviceProperties = 5,
  kDevice = 6,
  kVersion = 8,
  kCommandLine = 11,
};

/// Within kHost and kTarget.
inline constexpr std::uint32_t kSystemName = 5;

enum class Type : std::uint8_t { Text, Number, Message };

/// A field that becomes a property, or whose own fields do.
struct Named {
  std::uint32_t number;
  std::string_view name;
  Type type = Type::Text;
  const std::span<const Named>* fields = nullptr;
};
using Fields = std::span<const Named>;

// clang-format off
inline constexpr Named kSystemFields[] = {
    {1, "os"}, {2, "build"}, {3, "processor"}, {4, "architecture"}, {kSystemName, "name"}};
inline constexpr Named kProgramFields[] = {{1, "path"}, {2, "directory"}, {3, "arguments"}};
inline constexpr Named kFilterFields[] = {
    {1, "kernel_name"}, {2, "kernel_name_base"}, {3, "kernel_id"}, {4, "skip", Type::Number},
    {5, "skip_before_match", Type::Number}, {6, "count", Type::Number}, {7, "nvtx_push_pop_scope"}};
inline constexpr Named kOtherFields[] = {{1, "apply_rules", Type::Number}, {2, "metrics"}};
inline constexpr Named kWarpSamplingFields[] = {
    {1, "interval_auto", Type::Number}, {2, "interval", Type::Number}, {3, "max_passes", Type::Number},
    {4, "buffer_size", Type::Number}};
inline constexpr Named kPmSamplingFields[] = {
    {1, "interval", Type::Number}, {2, "buffer_size", Type::Number}, {3, "max_passes", Type::Number},
    {4, "warp_samples_per_interval", Type::Number}, {5, "no_warp_sampling", Type::Number}};
inline constexpr Fields kSystem = kSystemFields, kProgram = kProgramFields, kFilter = kFilterFields,
    kOther = kOtherFields, kWarpSampling = kWarpSamplingFields, kPmSampling = kPmSamplingFields;

inline constexpr Named kSettingsFields[] = {
    {1, "nvtx", Type::Number}, {2, "ignore_start_stop", Type::Number}, {3, "profile_from_start", Type::Number},
    {4, "activity"}, {5, "filter", Type::Message, &kFilter}, {6, "other", Type::Message, &kOther},
    {7, "sections"}, {8, "clock_control"}, {9, "warp_sampling", Type::Message, &kWarpSampling},
    {10, "import_source", Type::Number}, {11, "replay_mode"}, {12, "call_stack", Type::Number},
    {13, "pm_sampling", Type::Message, &kPmSampling}, {14, "call_stack_types"}, {15, "pipeline_boost_state"},
    {16, "import_sass", Type::Number}};
inline constexpr Fields kSettings = kSettingsFields;

inline constexpr Named kProperties[] = {
    {1, "pid", Type::Number}, {kHost, "host", Type::Message, &kSystem},
    {kTarget, "target", Type::Message, &kSystem}, {7, "comments"}, {9, "program", Type::Message, &kProgram},
    {10, "settings", Type::Message, &kSettings}};
// clang-format on

}  // namespace profdb::ncu_format::session
