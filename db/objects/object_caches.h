#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/objects/lru_cache.h"
#include "profdb/ids.h"
#include "profdb/value.h"

namespace profdb::cubin {
class Cubin;
}

namespace profdb::db {

using SharedValues = std::shared_ptr<const std::vector<Value>>;

/// What is too costly to read twice. Another process may remove a run and reuse its row ids, so each key is
/// a digest or starts with an action's id, which is never reused.
struct ObjectCaches {
  static constexpr std::size_t kMegabyte = 1 << 20;
  using ValueCache = LruCache<std::pair<ActionId, std::int64_t>, SharedValues>;

  ValueCache instances{16 * kMegabyte};       ///< By metric_id.
  ValueCache correlation_ids{8 * kMegabyte};  ///< By id_list_id.
  /// Null for a damaged one.
  LruCache<std::string, std::shared_ptr<cubin::Cubin>> cubins{256 * kMegabyte};
};

}  // namespace profdb::db
