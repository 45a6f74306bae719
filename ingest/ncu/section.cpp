#include "ingest/ncu/message.h"
#include "ingest/ncu/result.h"

namespace profdb::ingest::ncu {
namespace {

enum SectionField : std::uint32_t {
  kIdentifier = 1,
  kTitle = 2,
  kOrder = 3,
  kHeader = 4,
  kBody = 5,
  kMoreMetrics = 6,
  kDescription = 7,
  kSourceMetrics = 13,
};
enum MetricField : std::uint32_t { kMetricName = 1, kLabel = 2, kAlternative = 7, kOwnDescription = 12 };
enum ItemField : std::uint32_t {
  kTable = 1,
  kBarChart = 2,
  kHistogram = 3,
  kLineChart = 4,
  kContainer = 5,
  kSourceTable = 7,
  kSuffixTable = 8,
  kTimeline = 113,
};

constexpr int kDeepestContainer = 8;

class MetricLister {
 public:
  explicit MetricLister(std::vector<db::SectionMetric>& metrics) : metrics_(metrics) {}

  /// The metrics that are the field `number` of `parent`.
  void add_all(std::string_view parent, std::uint32_t number, std::string_view part,
               std::string_view heading = {}) {
    for_each_field(parent, number, [&](std::string_view metric) {
      const std::string_view label = bytes_field(metric, kLabel);
      const std::string_view description = bytes_field(bytes_field(metric, kOwnDescription), 1);
      add(part, heading, bytes_field(metric, kMetricName), label, description);
      // Other GPU generations have other names for the same thing.
      for_each_field(metric, kAlternative, [&](std::string_view other) {
        const std::string_view own_label = bytes_field(other, kLabel);
        add(part, heading, bytes_field(other, kMetricName), own_label.empty() ? label : own_label,
            description);
      });
    });
  }

  void add_items(std::string_view body, int depth) {
    if (depth > kDeepestContainer) return;
    for_each_field(body, 1, [&](std::string_view item) {
      for (Message field(item); field.next();) {
        if (field.has_bytes()) add_widget(static_cast<ItemField>(field.number()), field.bytes(), depth);
      }
    });
  }

 private:
  void add_widget(ItemField kind, std::string_view widget, int depth) {
    const auto add_field = [&](std::uint32_t number) {
      add_all(widget, number, "body", bytes_field(widget, 1));
    };
    switch (kind) {
      case kTable:
      case kBarChart:
        return add_field(5);
      case kHistogram:
      case kLineChart:
        return add_field(4);
      case kSourceTable:
        return add_field(3);
      case kContainer:
        return add_items(widget, depth + 1);
      case kSuffixTable:
        return add_suffix_table(widget);
      case kTimeline:
        add_field(3);
        return for_each_field(widget, 2, [&](std::string_view group) {
          for_each_field(group, 4,
                         [&](std::string_view row) { add_all(row, 4, "body", bytes_field(group, 1)); });
        });
    }
  }

  /// A grid of base names by suffixes.
  void add_suffix_table(std::string_view table) {
    const std::string_view heading = bytes_field(table, 1);
    for_each_field(bytes_field(table, 3), 1, [&](std::string_view base) {
      for_each_field(bytes_field(table, 2), 1, [&](std::string_view suffix) {
        add("body", heading, text_field(base, kMetricName).append(bytes_field(suffix, kMetricName)),
            text_field(base, kLabel).append(" ").append(bytes_field(suffix, kLabel)), "");
      });
    });
  }

  void add(std::string_view part, std::string_view heading, std::string_view name, std::string_view label,
           std::string_view description) {
    size_ += sizeof(db::SectionMetric) + heading.size() + name.size() + label.size() + description.size();
    if (size_ > kMostHeldBytes) fail(ErrorKind::BadInput, "a section lists more metrics than the limit");
    if (name.empty()) return;
    metrics_.push_back(
        {part, std::string(heading), std::string(name), std::string(label), std::string(description)});
  }

  std::vector<db::SectionMetric>& metrics_;
  std::uint64_t size_ = 0;
};

}  // namespace

db::Section decode_section(std::string_view message) {
  db::Section section{
      .definition = make_blob(message),
      .identifier = text_field(message, kIdentifier),
      .title = text_field(message, kTitle),
      .description = text_field(message, kDescription),
      .order = static_cast<std::uint32_t>(integer_field(message, kOrder)),
  };
  MetricLister lister(section.metrics);
  lister.add_all(bytes_field(message, kHeader), 2, "header");
  for_each_field(message, kBody, [&](std::string_view body) { lister.add_items(body, 0); });
  lister.add_all(bytes_field(message, kMoreMetrics), 1, "other");
  lister.add_all(bytes_field(message, kSourceMetrics), 1, "other");
  return section;
}

}  // namespace profdb::ingest::ncu
