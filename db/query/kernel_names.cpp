#include "db/query/kernel_names.h"

#include <deque>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/kernel_name_pattern.h"

namespace profdb::db {

std::vector<KernelId> find_kernels(Connection& db, std::string_view text) {
  auto kernels =
      db.list<KernelId>("SELECT kernel_id FROM _kernels WHERE kernel_matches(kernel_id, ?) ORDER BY 1", text);
  if (!kernels.empty()) return kernels;
  const auto similar = closest(text, db.list<std::string>("SELECT DISTINCT name FROM _kernels"));
  fail(ErrorKind::NotFound, "no kernel is named '{}'; {}", text,
       similar.empty() ? "`profdb kernels` lists them"
                       : fmt::format("did you mean '{}'?", join(similar, "' or '")));
}

gpu::KernelName read_kernel_name(Connection& db, KernelId kernel, std::span<const Alias> aliases) {
  Rows row = db.query("SELECT name, demangled_name, mangled_name FROM _kernels WHERE kernel_id = ?", kernel);
  if (!row.next()) fail(ErrorKind::NotFound, "no kernel has the id {}", raw(kernel));
  return gpu::name_kernel(row.text(0), row.text(1), row.text(2), aliases);
}

std::map<KernelId, std::string> label_kernels(Connection& db, std::span<const KernelId> kernels) {
  std::map<KernelId, gpu::KernelName> names;
  for (const KernelId kernel : kernels) {
    if (!names.contains(kernel)) names.emplace(kernel, read_kernel_name(db, kernel));
  }
  std::vector<const gpu::KernelName*> pointers;
  for (const auto& [kernel, name] : names) pointers.push_back(&name);
  const std::vector<std::string> texts = gpu::kernel_labels(pointers);
  std::map<KernelId, std::string> labels;
  for (auto text = texts.begin(); const auto& [kernel, name] : names) labels.emplace(kernel, *text++);
  return labels;
}

std::vector<std::pair<std::string, bool>> names_with(Connection& db, std::string_view text,
                                                     std::int64_t most) {
  return db.rows<std::pair<std::string, bool>, 2>(R"(
      SELECT name, 0 FROM _kernels WHERE instr(lower(name || ' ' || demangled_name), lower(?1))
      UNION SELECT name, 1 FROM _event_names WHERE instr(lower(name), lower(?1))
      ORDER BY 2, 1 LIMIT ?2)",
                                                  text, most);
}

std::vector<std::string> alias_warnings(Connection& db, std::span<const Alias> aliases) {
  if (aliases.empty()) return {};
  std::deque<gpu::KernelName> names;
  std::vector<const gpu::KernelName*> pointers;
  for (Rows row = db.query("SELECT name, demangled_name, mangled_name FROM _kernels"); row.next();) {
    pointers.push_back(&names.emplace_back(gpu::name_kernel(row.text(0), row.text(1), row.text(2))));
  }
  for (Rows row = db.query("SELECT namespace, name, kind FROM _event_names"); row.next();) {
    pointers.push_back(&names.emplace_back(gpu::name_event(row.text(0), row.text(1), row.text(2))));
  }
  return gpu::alias_warnings(aliases, pointers);
}

}  // namespace profdb::db
