#include "db/store/writer/digests.h"

#include "db/objects/nvtx_state.h"
#include "gpu/function_name.h"
#include "gpu/kernel_name_spelling.h"

namespace profdb::db {

std::shared_ptr<const IdList> make_id_list(std::vector<Value> ids) {
  FieldBuffer hasher;
  for (const Value& id : ids) hash_value(hasher, id);
  return std::make_shared<const IdList>(IdList{hasher.digest(), std::move(ids)});
}

Digest digest_of_kernel(std::string_view name, std::string_view demangled, std::string_view mangled,
                        FieldBuffer& key) {
  return key.clear().field(name).field(demangled).field(mangled).digest();
}

void hash_range(FieldBuffer& key, const NvtxRange& range) {
  key.field(range.name).field(range.has_attributes).field(range.category).field(range.color);
  hash_value(key.field(range.message).field(range.other_thread).field(range.payload_type), range.payload);
}

Digest digest_of_state(std::span<const NvtxDomain> domains, FieldBuffer& key) {
  key.clear();
  for (const NvtxDomain& domain : domains) {
    key.field(domain.handle).field(domain.name);
    for (const auto* ranges : {&domain.push_pop, &domain.start_end}) {
      key.field(ranges->size());
      for (const NvtxRange& range : *ranges) hash_range(key, range);
    }
  }
  return key.digest();
}

Digest digest_of_device(std::string_view attributes, std::string_view vendor, std::int64_t warp_size) {
  return Hasher().field(attributes).field(vendor).field(warp_size).digest();
}

void demangle_traced_kernels(Connection& db) {
  FieldBuffer key;
  for (const auto& [kernel, symbol] : db.map<KernelId, std::string>(R"(
           SELECT kernel_id, demangled_name FROM _kernels WHERE demangled_name GLOB '_Z*'
             AND kernel_id NOT IN (
               SELECT kernel_id FROM _reports JOIN _report_kernels USING (report_id) WHERE format <> 'pytorch-trace'))")) {
    const std::string signature = gpu::demangle(symbol);
    const std::string_view name = gpu::function_name(signature);
    db.execute(R"(
        UPDATE OR IGNORE _kernels SET digest = ?1, name = ?2, demangled_name = ?3, mangled_name = ?4,
          stable_name = stable_kernel_name(?2, ?3, ?4) WHERE kernel_id = ?5)",
               digest_of_kernel(name, signature, symbol, key), name, signature, symbol, kernel);
    db.execute(R"(
        UPDATE _report_kernels SET family = text_key((SELECT stable_name FROM _kernels WHERE kernel_id = ?1), device)
        WHERE kernel_id = ?1)",
               kernel);
  }
}

void renew_digests(Connection& db) {
  FieldBuffer key;
  for (const auto state : db.list<std::int64_t>("SELECT nvtx_state_id FROM _nvtx_states")) {
    // Two states read back the same if they differ only in the bits of a NaN.
    db.execute("UPDATE OR IGNORE _nvtx_states SET digest = ? WHERE nvtx_state_id = ?",
               digest_of_state(*read_nvtx_domains(db, "_nvtx_states", state), key), state);
  }
  for (Rows row = db.query("SELECT digest, vendor, warp_size, device_id FROM _devices ORDER BY device_id");
       row.next();) {
    db.execute("UPDATE _devices SET digest = ? WHERE device_id = ?",
               digest_of_device(row.text(0), row.text(1), row.integer(2)), row.integer(3));
  }
}

}  // namespace profdb::db
