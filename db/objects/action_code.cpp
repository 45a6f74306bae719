#include "db/objects/action_code.h"

#include "base/blob.h"
#include "db/store/stored_value.h"
#include "db/store/writer/records.h"

namespace profdb::db {
namespace {

class SourceInfo final : public ISourceInfo {
 public:
  SourceInfo(std::string_view file_name, std::uint32_t line) : file_name_(file_name), line_(line) {}

  std::string file_name() const override { return file_name_; }
  std::uint32_t line() const override { return line_; }

 private:
  std::string file_name_;
  std::uint32_t line_;
};

/// What `read` returns, or nothing where it meets damage.
template <class Read>
auto unless_damaged(Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::BadInput) throw;
    return {};
  }
}

std::shared_ptr<cubin::Cubin> open_cubin(ObjectStore& store, std::int64_t blob_id,
                                         const std::string& digest) {
  return store.caches().cubins.get(digest, [&] {
    std::string image = read_blob(store.db(), blob_id);
    auto cubin = unless_damaged([&] { return std::make_shared<cubin::Cubin>(std::move(image)); });
    return std::pair(cubin, cubin ? cubin->size() : 0);
  });
}

}  // namespace

std::vector<cubin::Placement> placements_of(Connection& db, std::int64_t module_id) {
  std::vector<cubin::Placement> placements;
  Rows row = db.query(
      "SELECT name, address, symbol_index FROM _module_functions WHERE module_id = ? ORDER BY position",
      module_id);
  while (row.next()) {
    placements.push_back(
        {row.get<std::string>(0), row.get<std::uint64_t>(1), row.get<std::optional<std::uint32_t>>(2)});
  }
  return placements;
}

const std::vector<ActionCode::Module>& ActionCode::modules() {
  if (modules_) return *modules_;
  std::vector<Module> modules;
  Rows row = action_.db().query(R"(
      SELECT m.module_id, m.sm_version, b.blob_id, b.digest, workload, mangled_name
      FROM _actions JOIN _kernels USING (kernel_id) JOIN _action_modules a USING (action_id)
      JOIN _modules m USING (module_id) JOIN _blobs b ON b.blob_id = m.cubin_blob_id
      WHERE a.action_id = ? ORDER BY a.position)",
                                action_.id);
  while (row.next()) {
    const auto cubin = open_cubin(*action_.store, row.integer(2), row.get<std::string>(3));
    if (!cubin) continue;
    const std::vector<cubin::Placement> placements = placements_of(action_.db(), row.integer(0));
    auto code = unless_damaged([&] {
      return std::optional(row.get<Workload>(4) == Workload::Compiled
                               ? cubin::LoadedModule(cubin, row.text(5))
                               : cubin::LoadedModule(cubin, placements));
    });
    if (code) modules.push_back({std::move(*code), row.get<std::uint32_t>(1)});
  }
  if (modules.empty()) action_.require_present();
  return modules_.emplace(std::move(modules));
}

template <class Answer, class Ask>
Answer ActionCode::ask_modules(Ask ask) {
  for (const Module& module : modules()) {
    Answer answer = unless_damaged([&]() -> Answer { return ask(module); });
    if (answer != Answer()) return answer;
  }
  return {};
}

std::shared_ptr<ISourceInfo> ActionCode::source_info(std::uint64_t pc) {
  // Ingest resolved the addresses that have values. That spares decoding the cubin, and outlives it.
  Rows known = action_.db().query("SELECT file, line FROM main.source_lines WHERE action_id = ? AND pc = ?",
                                  action_.id, pc);
  if (known.next()) return std::make_shared<SourceInfo>(known.text(0), known.get<std::uint32_t>(1));

  return ask_modules<std::shared_ptr<ISourceInfo>>([&](const Module& module) {
    const std::optional<cubin::SourceLine> found = module.code.source_line(pc);
    return found ? std::make_shared<SourceInfo>(found->file, found->line) : nullptr;
  });
}

std::map<std::string, std::string> ActionCode::source_files() const {
  std::map<std::string, std::string> files;
  Rows row = action_.db().query(R"(
      SELECT p.path, b.compressed FROM _action_modules a
      JOIN _module_files f USING (module_id) JOIN _paths p USING (path_id) JOIN _blobs b USING (blob_id)
      WHERE a.action_id = ? ORDER BY a.position)",
                                action_.id);
  while (row.next()) files.emplace(row.text(0), decompress(row.text(1)));
  if (files.empty()) action_.require_present();
  return files;
}

std::string ActionCode::ptx(std::uint64_t pc) {
  return ask_modules<std::string>([&](const Module& module) { return module.code.ptx(pc); });
}

std::string ActionCode::sass(std::uint64_t pc) {
  return ask_modules<std::string>(
      [&](const Module& module) { return module.code.sass(pc, module.sm_version); });
}

}  // namespace profdb::db
