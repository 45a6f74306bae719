#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/objects/lru_cache.h"
#include "db/store/connection.h"
#include "profdb/database.h"
#include "profdb/nvrules.h"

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

/// Where the NvRules objects of one connection come from, and the bounded caches that they share. Every
/// object keeps it alive. Keep one for many actions: it is what makes a cubin be decoded only once.
///
///   auto store = std::make_shared<ObjectStore>(connection);
///   auto action = store->action(id);
///   for (Rule& rule : rules) rule.apply(*store->rule_context(action, frontend_for(rule), controller));
class ObjectStore : public std::enable_shared_from_this<ObjectStore> {
 public:
  explicit ObjectStore(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  /// A new object each time, which has read no values yet. Throws where there is no such action or report.
  std::shared_ptr<IAction> action(ActionId id);
  std::shared_ptr<IContext> report(ReportId id);

  /// One range that holds this very object, so that a rule finds the metrics that earlier rules added to it.
  std::shared_ptr<IContext> rule_context(std::shared_ptr<IAction> action,
                                         std::shared_ptr<IFrontend> frontend = nullptr,
                                         std::shared_ptr<IController> controller = nullptr);

  Connection& db() const { return *connection_; }
  ObjectCaches& caches() { return caches_; }

  /// What `make` returns, kept until the database changes. It is for what a page would work out again for
  /// each of its parts. `key` must tell the type too. The result must not hold this store.
  template <class Make>
  auto kept(const std::string& key, const Make& make) {
    using Made = decltype(make());
    forget_outdated();
    if (!kept_.contains(key)) kept_.emplace(key, std::make_shared<Made>(make()));
    return std::static_pointer_cast<const Made>(kept_.at(key));
  }

 private:
  void forget_outdated();
  std::shared_ptr<Connection> connection_;
  ObjectCaches caches_;
  std::map<std::string, std::shared_ptr<const void>> kept_;
  std::pair<std::int64_t, std::int64_t> kept_version_;
};

/// What a Database hides from its users.
struct Internals {
  static Database wrap(ObjectStore& store) { return Database(store.shared_from_this()); }
  static ObjectStore& unwrap(const Database& database) { return *database.store_; }
};

inline ObjectStore& store_of(const Database& database) { return Internals::unwrap(database); }
inline Connection& connection_of(const Database& database) { return store_of(database).db(); }

/// A private database with the same content, which can be written and leaves nothing behind.
Database temporary_copy_of(const Database& database);

}  // namespace profdb::db
