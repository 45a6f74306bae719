#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "db/store/writer/records.h"
#include "ingest/nsys/export_file.h"

namespace profdb::ingest::nsys {

/// What an export's rows refer to by number.
class Lookups {
 public:
  /// Also fills the temporary table `strings (id, value)`, for joins. The export's own may lack its key.
  explicit Lookups(ExportFile& file);

  db::Process process(GlobalId id) const;
  std::string domain_name(GlobalId thread, std::int64_t domain) const;
  db::Device device(GlobalId process, std::int64_t cuda_device) const;
  /// Which GPU a process's CUDA device is, where the export tells.
  std::optional<db::VisibleGpu> visible_gpu(GlobalId id, std::int64_t cuda_device) const;

 private:
  using PerProcess = std::pair<std::int64_t, std::int64_t>;

  void load_devices(ExportFile& file);
  const db::Device* gpu_of(GlobalId process, std::int64_t cuda_device) const;

  std::string host_;
  std::map<std::int64_t, std::string> process_names_;
  std::map<PerProcess, std::string> domain_names_;
  std::map<PerProcess, std::int64_t> gpu_ids_;
  std::map<std::int64_t, db::Device> gpus_;    ///< With their ordinals for a process that sees all GPUs.
  std::map<PerProcess, db::Device> old_gpus_;  ///< Old exports describe the devices of each process.
};

std::string host_name(ExportFile& file);

}  // namespace profdb::ingest::nsys
