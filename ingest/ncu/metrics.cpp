#include "ingest/ncu/metrics.h"

#include "db/store/writer/digests.h"
#include "ingest/ncu/message.h"

namespace profdb::ingest::ncu {
namespace {

using namespace metric_field;

constexpr std::size_t kMostKeptIds = 200'000;
// What stands in the list of encoded IDs for an instance that has none.
constexpr std::string_view kNoId{"\x0a\x00", 2};

/// Of several values, ncu_report takes the one with the lowest number, which is written first.
Value decode_value(std::string_view message) {
  for (Message field(message); field.next();) {
    switch (field.number()) {
      case kString:
        return std::string(field.bytes());
      case kFloat:
        return field.float32();
      case kDouble:
        return field.float64();
      case kUint32:
        return field.uint32();
      case kUint64:
        return field.uint64();
      default:
        break;
    }
  }
  return {};
}

/// Takes a whole field with this number and a length of one byte from the start of `rest`, if there is one.
std::string_view take_short_field(std::string_view& rest, std::uint32_t number) {
  if (rest.size() < 2 || static_cast<unsigned char>(rest[0]) != (number << 3 | 2)) return {};
  const std::size_t length = static_cast<unsigned char>(rest[1]);
  if (length >= 0x80 || 2 + length > rest.size()) return {};
  const std::string_view field = rest.substr(0, 2 + length);
  rest.remove_prefix(field.size());
  return field;
}

}  // namespace

std::optional<db::Metric> MetricDecoder::decode(std::string_view message) {
  db::Metric metric;
  std::uint64_t name_index = 0;
  bool has_instances = false;
  encoded_ids_.clear();
  last_value_.reset();
  has_ids_ = false;
  was_sampled_ = false;
  for (Message field(message, kMostInstances); field.next();) {
    if (field.number() == kInstance) {
      add_instance(field.bytes());
      has_instances = true;
    } else if (field.number() == kNameIndex) {
      name_index = field.uint64();
    } else if (field.number() == kValue) {
      metric.value = decode_value(field.bytes());
    } else if (field.number() == kCategory) {
      was_sampled_ = field.uint64() == kSampler;
    }
  }
  if (has_instances) metric.instances = packer_.finish();
  if (has_ids_) metric.ids = shared_ids();
  if (name_index >= names_.size()) return std::nullopt;
  metric.name = names_[name_index];
  return metric;
}

void MetricDecoder::add_instance(std::string_view element) {
  // Instances are most of a report's fields. These two steps leave the general loop nothing of a usual one.
  std::string_view id = take_short_field(element, kCorrelationId);
  std::string_view value = take_short_field(element, kInstanceValue);
  if (!value.empty()) value.remove_prefix(2);
  for (Message field(element); !element.empty() && field.next();) {
    if (field.number() == kCorrelationId) {
      id = field.encoded();
    } else if (field.number() == kInstanceValue) {
      value = field.bytes();
    }
  }
  has_ids_ |= !id.empty();
  encoded_ids_ += id.empty() ? kNoId : id;
  if (value == last_value_) return packer_.repeat();
  packer_.add(decode_value(value));
  last_value_ = value;
}

std::shared_ptr<const db::IdList> MetricDecoder::shared_ids() {
  const Digest key = digest_of(encoded_ids_);
  if (const auto found = lists_.find(key); found != lists_.end()) return found->second;

  std::vector<Value> ids;
  for (Message field(encoded_ids_, kMostInstances); field.next();) ids.push_back(decode_value(field.bytes()));
  kept_ids_ += ids.size();
  if (kept_ids_ > kMostKeptIds) {
    lists_.clear();
    kept_ids_ = ids.size();
  }
  return lists_[key] = db::make_id_list(std::move(ids));
}

}  // namespace profdb::ingest::ncu
