#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "base/fail.h"
#include "db/objects/object_store.h"

namespace profdb::db {

/// What every part of an action needs in order to read more of it. Each of their statements starts from the
/// action's id rather than from a remembered row id, which could have been reused since.
struct ActionRef {
  std::shared_ptr<ObjectStore> store;
  ActionId id{};

  Connection& db() const { return store->db(); }

  /// To call after a statement found nothing, which must not pass for "has none" if the action is gone.
  void require_present() const {
    if (!db().find<bool>("SELECT 1 FROM _actions WHERE action_id = ?", id)) {
      fail(ErrorKind::NotFound, "{}: action {} has been removed", db().path().string(), raw(id));
    }
  }
};

inline void require_index(std::size_t index, std::size_t count, std::string_view what) {
  if (index >= count) fail(ErrorKind::OutOfRange, "there is no {} {}: the count is {}", what, index, count);
}

}  // namespace profdb::db
