#include "ingest/nsys/lookups.h"

#include <fmt/core.h>

#include "ingest/launch_metrics.h"

namespace profdb::ingest::nsys {
namespace {

constexpr int kDomainCreated = 75;

template <class Map>
const typename Map::mapped_type* find(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

std::string host_name(ExportFile& file) {
  // Nothing else is taken from this table, which also holds the environment.
  const std::string table = file.select("TARGET_INFO_SYSTEM_ENV", {"name", "value"});
  return file.db().find<std::string>("SELECT value FROM " + table + " WHERE name = 'Hostname'").value_or("");
}

Lookups::Lookups(ExportFile& file) : host_(host_name(file)) {
  db::Connection& db = file.db();
  db.execute("CREATE TEMP TABLE strings (id INTEGER PRIMARY KEY, value TEXT)");
  db.execute("INSERT OR IGNORE INTO temp.strings SELECT id, value FROM " +
             file.select("StringIds", {"id", "value"}) + " WHERE typeof(id) = 'integer'");

  for (auto row = db.query("SELECT * FROM " + file.select("PROCESSES", {"globalPid", "name"})); row.next();) {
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
  const std::string gpus =
      file.select("TARGET_INFO_GPU", {"id", "name", "computeMajor", "computeMinor", "smCount"});
  for (auto row = file.db().query("SELECT * FROM " + gpus); row.next();) {
    using Count = std::optional<std::uint64_t>;
    gpus_[row.integer(0)] = {row.get<std::string>(1), row.get<Count>(2), row.get<Count>(3),
                             row.get<Count>(4)};
  }
  // With CUDA_VISIBLE_DEVICES, a process's device 0 can be any of the machine's GPUs.
  const std::string devices = file.select("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"});
  for (auto row = file.db().query("SELECT * FROM " + devices + " WHERE gpuId NOT NULL"); row.next();) {
    gpu_ids_[{row.integer(0), row.integer(1)}] = row.integer(2);
  }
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

void Lookups::add_device(db::Action& action, GlobalId process, std::int64_t cuda_device) const {
  add_count(action, kDeviceIndex, cuda_device);
  const std::int64_t* gpu_id = find(gpu_ids_, {process.pid(), cuda_device});
  const Gpu* gpu = find(gpus_, gpu_id ? *gpu_id : cuda_device);
  if (gpu == nullptr) return;
  if (!gpu->name.empty()) action.metrics.push_back({.name = kDeviceName, .value = gpu->name});
  if (gpu->major) add_count(action, kComputeCapabilityMajor, *gpu->major);
  if (gpu->minor) add_count(action, kComputeCapabilityMinor, *gpu->minor);
  if (gpu->multiprocessors) add_count(action, kMultiprocessorCount, *gpu->multiprocessors);
}

}  // namespace profdb::ingest::nsys
