#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/objects/action_ref.h"

namespace profdb::db {

/// Reads one action's metrics, each part when it is first needed. The action and its metrics share one.
class Measurements {
 public:
  struct Entry {
    std::int64_t metric_id = 0;
    std::string name;
    Value value;
  };

  /// What is known of a metric's instances without reading them.
  struct Shape {
    std::size_t count = 0;
    ValueKind first_kind = ValueKind::UNKNOWN;
    std::optional<std::int64_t> id_list;
  };

  explicit Measurements(ActionRef action) : action_(std::move(action)) {}

  /// Sorted by name.
  const std::vector<Entry>& all();
  std::optional<Entry> find(std::string_view name);

  Shape shape(std::int64_t metric_id);
  SharedValues instances(std::int64_t metric_id);
  SharedValues correlation_ids(std::int64_t id_list);

  std::string unit(std::int64_t metric_id);
  std::string description(std::string_view name);

 private:
  std::optional<Entry> seek(std::string_view name);
  [[noreturn]] void fail_thinned() const;

  ActionRef action_;
  int seeks_ = 0;
  std::optional<std::vector<Entry>> all_;
  std::optional<std::map<std::int64_t, Shape>> shapes_;
};

}  // namespace profdb::db
