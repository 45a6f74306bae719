#include "db/objects/metrics.h"

namespace profdb::db {
namespace {

/// As in NVIDIA's library, it goes by the name and unit of the metric whose instances it labels.
class CorrelationIds final : public IMetric {
 public:
  CorrelationIds(std::shared_ptr<const IMetric> owner, SharedValues ids)
      : owner_(std::move(owner)), ids_(std::move(ids)) {}

  const std::string& name() const override { return owner_->name(); }
  std::string unit() const override { return owner_->unit(); }
  std::string description() const override { return {}; }

  ValueKind kind() const override { return kind_of(ids_->front()); }
  const Value& value() const override { return none_; }
  std::size_t num_instances() const override { return ids_->size(); }
  const Value& value(std::size_t instance) const override {
    require_index(instance, ids_->size(), "correlation ID");
    return (*ids_)[instance];
  }

  bool has_correlation_ids() const override { return false; }
  std::shared_ptr<IMetric> correlation_ids() const override { return nullptr; }

 private:
  std::shared_ptr<const IMetric> owner_;
  SharedValues ids_;
  Value none_;
};

class MeasuredMetric final : public IMetric {
 public:
  MeasuredMetric(std::shared_ptr<Measurements> source, Measurements::Entry entry)
      : source_(std::move(source)), entry_(std::move(entry)) {}

  const std::string& name() const override { return entry_.name; }
  std::string unit() const override { return source_->unit(entry_.metric_id); }
  std::string description() const override { return source_->description(entry_.name); }

  ValueKind kind() const override { return has_value() ? kind_of(entry_.value) : shape().first_kind; }
  const Value& value() const override { return entry_.value; }
  std::size_t num_instances() const override { return shape().count; }
  const Value& value(std::size_t instance) const override {
    if (!instances_ && num_instances() > 0) instances_ = source_->instances(entry_.metric_id);
    require_index(instance, instances_ ? instances_->size() : 0, "instance");
    return (*instances_)[instance];
  }

  bool has_correlation_ids() const override { return shape().id_list.has_value(); }
  std::shared_ptr<IMetric> correlation_ids() const override {
    const std::optional<std::int64_t> id_list = shape().id_list;
    if (!id_list) return nullptr;
    return std::make_shared<CorrelationIds>(make_measured_metric(source_, entry_),
                                            source_->correlation_ids(*id_list));
  }

 private:
  Measurements::Shape shape() const { return source_->shape(entry_.metric_id); }

  std::shared_ptr<Measurements> source_;
  Measurements::Entry entry_;
  mutable SharedValues instances_;
};

}  // namespace

std::shared_ptr<IMetric> make_measured_metric(std::shared_ptr<Measurements> source,
                                              Measurements::Entry entry) {
  return std::make_shared<MeasuredMetric>(std::move(source), std::move(entry));
}

}  // namespace profdb::db
