#include "db/objects/action_code_function.h"

#include <cstdint>
#include <string>

#include "base/text.h"
#include "sql/define.h"

namespace profdb::db {
namespace {

/// Keeps the cubins that it has read, so that `nvdisasm` runs once for each.
struct SassText {
  Cell operator()(const sql::Arguments& args) {
    // A correlation ID can also be a name, such as that of an opcode.
    if (!args.is_integer(0) || !args.is_integer(1)) return {};
    const ActionId id{args.integer(0)};
    if (!store) store = borrow_store(db);
    if (!action || action->id() != id) action = store->action(id);
    const std::string text(trim(action->sass_by_pc(static_cast<std::uint64_t>(args.integer(1)))));
    return text.empty() ? Cell() : text;
  }

  Connection& db;
  std::shared_ptr<ObjectStore> store;
  std::shared_ptr<IAction> action;
};

}  // namespace

std::shared_ptr<ObjectStore> borrow_store(Connection& db) {
  return std::make_shared<ObjectStore>(std::shared_ptr<Connection>(std::shared_ptr<void>(), &db));
}

void register_sass_text(Connection& db) {
  sql::define(db.handle(), "sass_text", 2, sql::Uses::Programs, SassText{db});
}

}  // namespace profdb::db
