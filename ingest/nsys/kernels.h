#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "db/store/writer/records.h"
#include "ingest/nsys/export_file.h"
#include "ingest/nsys/launch_table.h"
#include "ingest/nsys/lookups.h"

namespace profdb::ingest::nsys {

/// Makes actions of an export's launches, which it takes in the order of their calls.
class KernelActions {
 public:
  KernelActions(ExportFile& file, const Lookups& lookups) : file_(file), lookups_(lookups) {}

  /// All but its NVTX state.
  db::Action action(const LaunchTable::Launch& launch);
  /// Only for the first launch of each process on each device.
  std::optional<db::VisibleGpu> new_gpu(const LaunchTable::Launch& launch);

 private:
  db::Action describe(const LaunchTable::Setup& setup, std::optional<std::int64_t> process);
  std::string graph_name(GlobalId process, std::int64_t graph);
  std::string string_at(std::optional<std::int64_t> id) const;

  ExportFile& file_;
  const Lookups& lookups_;
  /// What the launches with one setup in one process have in common.
  std::map<std::pair<const LaunchTable::Setup*, std::optional<std::int64_t>>, db::Action> described_;
  std::map<std::int64_t, std::map<std::int64_t, std::size_t>> graph_numbers_;  ///< By process, then by id.
  std::map<std::pair<std::int64_t, std::int64_t>, std::shared_ptr<const db::Device>> devices_;
  std::set<std::pair<std::int64_t, std::int64_t>> seen_devices_;
};

}  // namespace profdb::ingest::nsys
