#include "db/objects/object_store.h"

#include "db/objects/action.h"
#include "db/objects/action_ref.h"
#include "db/query/action_selection.h"

namespace profdb::db {
namespace {

/// The actions that a report had when it was opened.
class ReportRange final : public IRange {
 public:
  ReportRange(std::shared_ptr<ObjectStore> store, ReportId report, std::size_t count, std::size_t states)
      : store_(std::move(store)), report_(report), count_(count), few_states_(states < count / 2) {}

  std::size_t num_actions() const override { return count_; }

  std::shared_ptr<IAction> action_by_idx(std::size_t idx) const override {
    static const std::string sql = std::string(kActionWhere) + "a.report_id = ? AND a.idx = ?";
    require_index(idx, count_, "action");
    Rows row = store_->db().query(sql, report_, idx);
    if (!row.next()) {
      fail(ErrorKind::NotFound, "{}: report {} has been removed", store_->db().path().string(), raw(report_));
    }
    return make_action(store_, row);
  }

  std::set<std::uint64_t> actions_by_nvtx(const std::vector<std::string>& includes,
                                          const std::vector<std::string>& excludes) const override {
    const sql::NvtxFilter filter = sql::NvtxFilter::parse(includes, excludes);
    const sql::Condition nvtx =
        few_states_ ? filter.on_state_of_many("a.nvtx_state_id") : filter.on_state("a.nvtx_state_id");
    std::vector<Param> params = {report_};
    params.insert(params.end(), nvtx.values.begin(), nvtx.values.end());
    const std::string sql = "SELECT idx FROM _actions a WHERE report_id = ? AND " + nvtx.sql;
    std::set<std::uint64_t> indices;
    for (Rows row = store_->db().query_with(sql, params); row.next();) {
      indices.insert(indices.end(), row.get<std::uint64_t>(0));
    }
    return indices;
  }

 private:
  std::shared_ptr<ObjectStore> store_;
  ReportId report_;
  std::size_t count_;
  bool few_states_;  ///< In the whole database, compared with the actions of this report.
};

class OneActionRange final : public IRange {
 public:
  OneActionRange(std::shared_ptr<ObjectStore> store, std::shared_ptr<IAction> action)
      : store_(std::move(store)), action_(std::move(action)) {}

  std::size_t num_actions() const override { return 1; }

  std::shared_ptr<IAction> action_by_idx(std::size_t idx) const override {
    require_index(idx, 1, "action");
    return action_;
  }

  std::set<std::uint64_t> actions_by_nvtx(const std::vector<std::string>& includes,
                                          const std::vector<std::string>& excludes) const override {
    const ActionSelection selection{.action = action_->id(),
                                    .nvtx = sql::NvtxFilter::parse(includes, excludes)};
    if (!selects_any(store_->db(), selection)) return {};
    return {0};
  }

 private:
  std::shared_ptr<ObjectStore> store_;
  std::shared_ptr<IAction> action_;
};

class Context final : public IContext {
 public:
  explicit Context(std::shared_ptr<IRange> range, std::shared_ptr<IFrontend> frontend = nullptr,
                   std::shared_ptr<IController> controller = nullptr)
      : range_(std::move(range)), frontend_(std::move(frontend)), controller_(std::move(controller)) {}

  std::size_t num_ranges() const override { return range_->num_actions() > 0 ? 1 : 0; }

  std::shared_ptr<IRange> range_by_idx(std::size_t idx) const override {
    require_index(idx, num_ranges(), "range");
    return range_;
  }

  std::shared_ptr<IFrontend> frontend() const override { return frontend_; }
  std::shared_ptr<IController> controller() const override { return controller_; }

 private:
  std::shared_ptr<IRange> range_;
  std::shared_ptr<IFrontend> frontend_;
  std::shared_ptr<IController> controller_;
};

}  // namespace

void ObjectStore::forget_outdated() {
  constexpr std::size_t kMostKept = 16;
  const std::pair version(db().data_version(), db().own_changes());
  if (std::exchange(kept_version_, version) != version || kept_.size() > kMostKept) kept_.clear();
}

std::shared_ptr<IAction> ObjectStore::action(ActionId id) {
  static const std::string sql = std::string(kActionWhere) + "a.action_id = ?";
  Rows row = db().query(sql, id);
  if (!row.next()) {
    fail(ErrorKind::NotFound, "{}: there is no action {}; the `actions` view lists them",
         db().path().string(), raw(id));
  }
  return make_action(shared_from_this(), row);
}

std::shared_ptr<IContext> ObjectStore::report(ReportId id) {
  Rows row = db().query(R"(
      SELECT (SELECT max(idx) + 1 FROM _actions WHERE report_id = ?1), (SELECT max(nvtx_state_id) FROM _nvtx_states)
      FROM _reports WHERE report_id = ?1)",
                        id);
  if (!row.next()) {
    fail(ErrorKind::NotFound, "{}: there is no report {}; the `reports` view lists them",
         db().path().string(), raw(id));
  }
  return std::make_shared<Context>(std::make_shared<ReportRange>(
      shared_from_this(), id, row.get<std::size_t>(0), row.get<std::size_t>(1)));
}

std::shared_ptr<IContext> ObjectStore::rule_context(std::shared_ptr<IAction> action,
                                                    std::shared_ptr<IFrontend> frontend,
                                                    std::shared_ptr<IController> controller) {
  return std::make_shared<Context>(std::make_shared<OneActionRange>(shared_from_this(), std::move(action)),
                                   std::move(frontend), std::move(controller));
}

}  // namespace profdb::db
