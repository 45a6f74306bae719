#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace profdb {

/// One push/pop or start/end range. Without attributes, its numbers are 0 and its message is empty.
class INvtxRange {
 public:
  enum class PayloadType {
    PAYLOAD_UNKNOWN,
    PAYLOAD_UINT64,
    PAYLOAD_INT64,
    PAYLOAD_DOUBLE,
    PAYLOAD_UINT32,
    PAYLOAD_INT32,
    PAYLOAD_FLOAT,
    PAYLOAD_JSON,
  };

  virtual ~INvtxRange() = default;

  virtual std::string name() const = 0;
  virtual bool has_attributes() const = 0;
  virtual std::uint32_t category() const = 0;
  virtual std::uint32_t color() const = 0;
  virtual std::string message() const = 0;

  virtual PayloadType payload_type() const = 0;
  /// Numbers convert to each other; a negative integer wraps around. JSON is 0.
  virtual std::uint64_t payload_as_uint64() const = 0;
  virtual double payload_as_double() const = 0;
  /// Empty unless the payload is JSON.
  virtual std::string payload_as_string() const = 0;
};

/// The open ranges of one domain.
class INvtxDomainInfo {
 public:
  virtual ~INvtxDomainInfo() = default;

  virtual std::string name() const = 0;
  /// From the bottom of the stack.
  virtual std::vector<std::string> push_pop_ranges() const = 0;
  virtual std::shared_ptr<INvtxRange> push_pop_range(std::size_t idx) const = 0;
  virtual std::vector<std::string> start_end_ranges() const = 0;
  virtual std::shared_ptr<INvtxRange> start_end_range(std::size_t idx) const = 0;
};

/// The NVTX ranges that were open when an action was launched. It is read whole and never changes, so any
/// thread may use it and its parts.
class INvtxState {
 public:
  virtual ~INvtxState() = default;

  virtual std::vector<std::uint64_t> domains() const = 0;
  /// Null unless `id` is one of domains().
  virtual std::shared_ptr<INvtxDomainInfo> domain_by_id(std::uint64_t id) const = 0;
};

}  // namespace profdb
