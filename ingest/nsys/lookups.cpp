#include "ingest/nsys/lookups.h"

#include <fmt/format.h>

namespace profdb::ingest::nsys {
namespace {

constexpr int kDomainCreated = 75;
constexpr std::int64_t kAnyProcess = -1;

template <class Map>
const typename Map::mapped_type* find(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

std::string host_name(ExportFile& file) {
  // Nothing else is taken from this table, which also holds the environment.
  return file.value_named("TARGET_INFO_SYSTEM_ENV", "Hostname").value_or("");
}

Lookups::Lookups(ExportFile& file) : host_(host_name(file)) {
  db::Connection& db = file.db();
  db.execute("CREATE TEMP TABLE strings (id INTEGER PRIMARY KEY, value TEXT)");
  db.execute("INSERT OR IGNORE INTO temp.strings SELECT id, value FROM " +
             file.select("StringIds", {"id", "value"}) + " WHERE typeof(id) = 'integer'");

  for (auto row = file.rows("PROCESSES", {"globalPid", "name"}); row.next();) {
    process_names_[GlobalId{row.integer(0)}.process()] = row.text(1);
  }
  const std::string domains =
      "SELECT globalTid, domainId, coalesce(text, (SELECT value FROM temp.strings WHERE id = textId)) FROM " +
      file.select(kNvtxTable, {"eventType", "globalTid", "domainId", "text", "textId"}) +
      " WHERE eventType = ?";
  for (auto row = db.query(domains, kDomainCreated); row.next();) {
    domain_names_[{GlobalId{row.integer(0)}.process(), row.integer(1)}] = row.text(2);
  }
  load_devices(file);
}

void Lookups::load_devices(ExportFile& file) {
  using Count = std::optional<std::int64_t>;
  const auto gpu_at = [](const db::Rows& row) {
    return db::Device{.name = row.get<std::string>(1),
                      .major = row.get<Count>(2),
                      .minor = row.get<Count>(3),
                      .sm_count = row.get<Count>(4)};
  };
  db::Rows gpus =
      file.rows("TARGET_INFO_GPU", {"id", "name", "computeMajor", "computeMinor", "smCount", "cuDevice"});
  while (gpus.next()) {
    db::Device& gpu = gpus_[gpus.integer(0)] = gpu_at(gpus);
    gpu.ordinal = gpus.get<Count>(5);
  }
  db::Rows old = file.rows("TARGET_INFO_CUDA_GPU", {"deviceId", "name", "computeCapabilityMajor",
                                                    "computeCapabilityMinor", "numMultiprocessors", "pid"});
  while (old.next()) old_gpus_[{old.get<Count>(5).value_or(kAnyProcess), old.integer(0)}] = gpu_at(old);
  // With CUDA_VISIBLE_DEVICES, a process's device 0 can be any of the machine's GPUs.
  db::Rows devices = file.rows("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, "WHERE gpuId NOT NULL");
  while (devices.next()) gpu_ids_[{devices.integer(0), devices.integer(1)}] = devices.integer(2);
}

db::Process Lookups::process(GlobalId id) const {
  const std::string* name = find(process_names_, id.process());
  return {.pid = id.pid(), .host = host_, .name = name ? *name : ""};
}

std::string Lookups::domain_name(GlobalId thread, std::int64_t domain) const {
  if (domain == 0) return std::string(db::kDefaultDomain);
  const std::string* name = find(domain_names_, {thread.process(), domain});
  return name ? *name : fmt::format("<domain {}>", domain);
}

std::optional<db::VisibleGpu> Lookups::visible_gpu(GlobalId id, std::int64_t cuda_device) const {
  const std::int64_t* gpu = find(gpu_ids_, {id.pid(), cuda_device});
  if (gpu == nullptr) return std::nullopt;
  return db::VisibleGpu{process(id), cuda_device, *gpu};
}

const db::Device* Lookups::gpu_of(GlobalId process, std::int64_t cuda_device) const {
  if (const std::int64_t* id = find(gpu_ids_, {process.pid(), cuda_device})) return find(gpus_, *id);
  for (const std::int64_t pid : {process.pid(), kAnyProcess}) {
    if (const db::Device* gpu = find(old_gpus_, {pid, cuda_device})) return gpu;
  }
  // The export numbers GPUs by their place on the bus, and CUDA puts the fastest first.
  const db::Device* same_number = find(gpus_, cuda_device);
  if (same_number != nullptr && same_number->ordinal == cuda_device) return same_number;
  for (const auto& [id, gpu] : gpus_) {
    if (gpu.ordinal == cuda_device) return &gpu;
  }
  return same_number;
}

db::Device Lookups::device(GlobalId process, std::int64_t cuda_device) const {
  const db::Device* gpu = gpu_of(process, cuda_device);
  db::Device device = gpu != nullptr ? *gpu : db::Device();
  device.vendor = db::kNvidia;
  device.ordinal = cuda_device;
  return device;
}

}  // namespace profdb::ingest::nsys
