#include "db/objects/action.h"

#include <algorithm>
#include <array>

#include "base/ranges.h"
#include "db/objects/action_code.h"
#include "db/objects/metrics.h"
#include "db/objects/nvtx_state.h"
#include "db/objects/stored_results.h"

namespace profdb::db {
namespace {

class StoredAction final : public IAction {
 public:
  StoredAction(std::shared_ptr<ObjectStore> store, const Rows& row)
      : ref_{std::move(store), row.get<ActionId>(0)},
        workload_(row.get<WorkloadType>(1)),
        names_{row.get<std::string>(2), row.get<std::string>(3), row.get<std::string>(4)},
        measured_(std::make_shared<Measurements>(ref_)),
        code_(ref_) {}

  ActionId id() const override { return ref_.id; }
  WorkloadType workload_type() const override { return workload_; }
  bool is_debug_build() const override {
    return ref_.db()
        .find<int>("SELECT 1 FROM _actions WHERE action_id = ? AND debug_build", ref_.id)
        .has_value();
  }
  std::string vendor() const override { return of_device<std::string>("vendor").value_or(""); }
  int warp_size() const override { return of_device<int>("warp_size").value_or(IAction::warp_size()); }
  const std::string& name(NameBase base) const override {
    require_index(static_cast<std::size_t>(base), names_.size(), "name base");
    return names_[static_cast<std::size_t>(base)];
  }

  std::vector<std::string> metric_names() const override {
    std::vector<std::string> names = each_of(measured_->all(), &Measurements::Entry::name);
    for (const auto& [name, metric] : added_) names.push_back(name);
    if (!added_.empty()) std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<IMetric> metric_by_name(std::string_view metric_name) const override {
    if (const auto added = added_.find(metric_name); added != added_.end()) return added->second;
    std::optional<Measurements::Entry> entry = measured_->find(metric_name);
    return entry ? make_measured_metric(measured_, std::move(*entry)) : nullptr;
  }

  std::shared_ptr<IMutableMetric> add_metric(const std::string& value_name) override {
    return keep(make_added_metric(value_name));
  }

  std::shared_ptr<IMetric> add_integer_metric(const std::string& value_name, ValueKind value_kind,
                                              std::uint64_t value) override {
    const auto metric = make_added_metric(value_name);
    return metric->set_uint64(value_kind, value) ? keep(metric) : nullptr;
  }

  std::shared_ptr<IMetric> add_double_metric(const std::string& value_name, ValueKind value_kind,
                                             double value) override {
    const auto metric = make_added_metric(value_name);
    return metric->set_double(value_kind, value) ? keep(metric) : nullptr;
  }

  std::shared_ptr<IMetric> add_string_metric(const std::string& value_name, ValueKind value_kind,
                                             const std::string& value) override {
    const auto metric = make_added_metric(value_name);
    return metric->set_string(value_kind, value) ? keep(metric) : nullptr;
  }

  std::shared_ptr<INvtxState> nvtx_state() const override { return read_nvtx_state(ref_); }

  std::shared_ptr<ISourceInfo> source_info(std::uint64_t address) const override {
    return code_.source_info(address);
  }
  std::map<std::string, std::string> source_files() const override { return code_.source_files(); }
  std::string ptx_by_pc(std::uint64_t address) const override { return code_.ptx(address); }
  std::string sass_by_pc(std::uint64_t address) const override { return code_.sass(address); }

  std::vector<StoredFinding> rule_results() const override { return read_stored_findings(ref_); }
  std::vector<StoredMarker> source_markers() const override { return read_stored_markers(ref_); }

  std::vector<std::shared_ptr<IMetric>> added_metrics() const {
    return each_of(added_, [](const auto& it) -> std::shared_ptr<IMetric> { return it.second; });
  }

  const ActionRef& ref() const { return ref_; }

 private:
  template <class T>
  std::optional<T> of_device(const std::string& column) const {
    return ref_.db().find<T>(
        "SELECT " + column + " FROM _actions JOIN _devices USING (device_id) WHERE action_id = ?", ref_.id);
  }

  /// A report may already hold what a rule derives, since the rule ran when it was collected. The rule then
  /// still gets a metric to fill in, but one that nobody finds.
  std::shared_ptr<IMutableMetric> keep(std::shared_ptr<IMutableMetric> metric) {
    if (!measured_->find(metric->name())) added_[metric->name()] = metric;
    return metric;
  }

  ActionRef ref_;
  WorkloadType workload_;
  std::array<std::string, 3> names_;
  std::shared_ptr<Measurements> measured_;
  std::map<std::string, std::shared_ptr<IMutableMetric>, std::less<>> added_;
  mutable ActionCode code_;
};

}  // namespace

std::shared_ptr<IAction> make_action(std::shared_ptr<ObjectStore> store, const Rows& row) {
  return std::make_shared<StoredAction>(std::move(store), row);
}

std::vector<std::shared_ptr<IMetric>> added_metrics(const IAction& action) {
  return dynamic_cast<const StoredAction&>(action).added_metrics();
}

void require_no_timed_warp_samples(const IAction& action) {
  const ActionRef& ref = dynamic_cast<const StoredAction&>(action).ref();
  ref.require_present();
  if (ref.db().find<bool>(
          "SELECT 1 FROM _action_properties WHERE action_id = ? AND name = 'timed_warp_samples'", ref.id)) {
    fail(ErrorKind::BadInput,
         "this launch has timed warp samples, which profdb keeps but cannot decode; read them from its "
         "report, "
         "or from an exported one, with NVIDIA's own ncu_report");
  }
}

}  // namespace profdb::db
