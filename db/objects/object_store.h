#pragma once

#include <memory>

#include "db/store/connection.h"
#include "profdb/database.h"
#include "profdb/nvrules.h"

namespace profdb::db {

struct ObjectCaches;

/// Where the NvRules objects of one connection come from, and the bounded caches that they share. Every
/// object keeps it alive. Keep one for many actions: it is what makes a cubin be decoded only once.
///
///   auto store = std::make_shared<ObjectStore>(connection);
///   auto action = store->action(id);
///   for (Rule& rule : rules) rule.apply(*store->rule_context(action, frontend_for(rule), controller));
class ObjectStore : public std::enable_shared_from_this<ObjectStore> {
 public:
  explicit ObjectStore(std::shared_ptr<Connection> connection);
  ~ObjectStore();

  /// A new object each time, which has read no values yet. Throws where there is no such action or report.
  std::shared_ptr<IAction> action(ActionId id);
  std::shared_ptr<IContext> report(ReportId id);

  /// One range that holds this very object, so that a rule finds the metrics that earlier rules added to it.
  std::shared_ptr<IContext> rule_context(std::shared_ptr<IAction> action,
                                         std::shared_ptr<IFrontend> frontend = nullptr,
                                         std::shared_ptr<IController> controller = nullptr);

  Connection& db() const { return *connection_; }
  ObjectCaches& caches() const { return *caches_; }

 private:
  std::shared_ptr<Connection> connection_;
  std::unique_ptr<ObjectCaches> caches_;
};

/// What a Database hides from its users.
struct Internals {
  static Database wrap(ObjectStore& store) { return Database(store.shared_from_this()); }
};

}  // namespace profdb::db
