#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "profdb/value.h"

namespace profdb {

/// A named measurement: a value, instance values, or both. See nvrules.h for lifetimes and threads.
class IMetric {
 public:
  using ValueKind = profdb::ValueKind;
  enum class MetricType { OTHER, COUNTER, RATIO, THROUGHPUT };
  enum class RollupOperation { NONE, AVG, MAX, MIN, SUM };
  enum class MetricSubtype {
    NONE,
    PEAK_SUSTAINED,
    PEAK_SUSTAINED_ACTIVE,
    PEAK_SUSTAINED_ACTIVE_PER_SECOND,
    PEAK_SUSTAINED_ELAPSED,
    PEAK_SUSTAINED_ELAPSED_PER_SECOND,
    PEAK_SUSTAINED_FRAME,
    PEAK_SUSTAINED_FRAME_PER_SECOND,
    PEAK_SUSTAINED_REGION,
    PEAK_SUSTAINED_REGION_PER_SECOND,
    PER_CYCLE_ACTIVE,
    PER_CYCLE_ELAPSED,
    PER_CYCLE_IN_FRAME,
    PER_CYCLE_IN_REGION,
    PER_SECOND,
    PCT_OF_PEAK_SUSTAINED_ACTIVE,
    PCT_OF_PEAK_SUSTAINED_ELAPSED,
    PCT_OF_PEAK_SUSTAINED_FRAME,
    PCT_OF_PEAK_SUSTAINED_REGION,
    MAX_RATE,
    PCT,
    RATIO,
  };

  virtual ~IMetric() = default;

  virtual const std::string& name() const = 0;
  /// A base unit, such as "ns" or "byte/s"; empty for none.
  virtual std::string unit() const = 0;
  /// From the report's sections or an imported catalogue; else empty.
  virtual std::string description() const = 0;
  MetricType metric_type() const;
  MetricSubtype metric_subtype() const;
  RollupOperation rollup_operation() const;

  /// Exactly as measured. The reference holds until the metric is changed or destroyed.
  virtual const Value& value() const = 0;
  virtual const Value& value(std::size_t instance) const = 0;
  virtual std::size_t num_instances() const = 0;

  /// A metric whose instances say what this one's stand for: addresses, times or names. Null without any.
  virtual std::shared_ptr<IMetric> correlation_ids() const = 0;
  virtual bool has_correlation_ids() const = 0;

  /// For a metric with instances only, the kind of the first.
  virtual ValueKind kind() const = 0;
  ValueKind kind(std::size_t instance) const { return kind_of(value(instance)); }
  bool has_value() const { return kind_of(value()) != ValueKind::UNKNOWN; }
  /// Whether kind() is this one, or for ANY, is known.
  bool has_value(ValueKind value_kind) const;

  /// Numbers convert to each other. Text and a missing value are 0.
  double as_double() const;
  double as_double(std::size_t instance) const;
  std::uint64_t as_uint64() const;
  std::uint64_t as_uint64(std::size_t instance) const;
  /// Empty unless the value is text.
  std::optional<std::string> as_string() const;
  std::optional<std::string> as_string(std::size_t instance) const;
};

/// A metric that a rule computes. A setter returns false, and changes nothing, if `value_kind` is neither ANY
/// nor a kind that holds the value. Setting an instance past the end adds instances without a value up to it.
class IMutableMetric : public IMetric {
 public:
  bool set_double(ValueKind value_kind, double value);
  bool set_double(std::size_t instance, ValueKind value_kind, double value);
  bool set_uint64(ValueKind value_kind, std::uint64_t value);
  bool set_uint64(std::size_t instance, ValueKind value_kind, std::uint64_t value);
  bool set_string(ValueKind value_kind, const std::string& value);
  bool set_string(std::size_t instance, ValueKind value_kind, const std::string& value);

  /// The same object each time.
  virtual std::shared_ptr<IMutableMetric> mutable_correlation_ids() = 0;

 private:
  /// Sets an instance, or without one the value. False for `monostate`.
  virtual bool set(std::optional<std::size_t> instance, Value value) = 0;
};

}  // namespace profdb
