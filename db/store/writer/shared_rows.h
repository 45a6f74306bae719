#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>

#include "db/store/connection.h"
#include "db/store/writer/digests.h"
#include "db/store/writer/records.h"

namespace profdb::db {

/// Stores the content that many actions have in common, unless the database has it already, and gives its
/// row's id. It remembers ids, so it lives no longer than one transaction.
class SharedRows {
 public:
  using Id = std::int64_t;

  explicit SharedRows(Connection& db) : db_(db) {}

  Id blob(const Blob& blob);
  std::optional<Id> blob(const std::optional<Blob>& maybe);
  Id path(std::string_view path);
  Id kernel(const Action& action);
  Id id_list(const IdList& list);
  Id nvtx_state(std::span<const NvtxDomain> domains);
  Id nvtx_state(const NvtxState& state);
  Id section_set(std::span<const std::shared_ptr<const Section>> sections);
  Id call_stack(std::span<const StackFrame> frames);
  Id source_map(const SourceMap& map);
  Id event_name(std::string_view name_space, std::string_view name, std::string_view kind);
  Id traced_operator(const gpu::Operator& it);
  Id call_site(const gpu::CallSite& site);

  /// The row of `table` with this digest. If there is none, `insert` makes it and returns its id.
  Id by_digest(std::string_view table, const Digest& digest, const std::function<Id()>& insert);

 private:
  /// For a table that has only ids and digests: `insert_parts` fills the table that holds the content.
  Id with_parts(std::string_view table, const Digest& digest, const std::function<void(Id)>& insert_parts);
  Id remembered(std::string_view table, const Digest& key, const std::function<Id()>& find_or_insert);
  Id nvtx_state(const Digest& digest, std::span<const NvtxDomain> domains);
  Id section(const Section& section);
  Id benchmark(const std::string& name, const gpu::Case& it);

  Connection& db_;
  FieldBuffer key_;
  std::map<std::string_view, std::unordered_map<Digest, Id, DigestHash>> known_;
};

}  // namespace profdb::db
