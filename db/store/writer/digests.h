#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "base/digest.h"
#include "db/store/writer/records.h"

namespace profdb::db {

/// Gives the digest that a Hasher gives, sooner where the fields are many and small.
class FieldBuffer {
 public:
  FieldBuffer& field(std::string_view text) { return field(text.size()).append(text); }
  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  FieldBuffer& field(Number number) {
    return append({reinterpret_cast<const char*>(&number), sizeof number});
  }

  Digest digest() const { return digest_of({bytes_.data(), size_}); }
  FieldBuffer& clear() {
    size_ = 0;
    return *this;
  }

 private:
  FieldBuffer& append(std::string_view bytes) {
    if (bytes_.size() < size_ + bytes.size()) bytes_.resize(2 * (size_ + bytes.size()));
    std::copy(bytes.begin(), bytes.end(), bytes_.data() + size_);
    size_ += bytes.size();
    return *this;
  }

  std::string bytes_;
  std::size_t size_ = 0;
};

/// Adds a variant of numbers and text, such as a Value, to a digest: its kind and its exact content.
template <class FieldHasher, class... Kinds>
void hash_value(FieldHasher& hasher, const std::variant<Kinds...>& value) {
  hasher.field(static_cast<std::uint8_t>(value.index()));
  std::visit(
      [&]<class Kind>(const Kind& content) {
        if constexpr (!std::is_same_v<Kind, std::monostate>) hasher.field(content);
      },
      value);
}

std::shared_ptr<const IdList> make_id_list(std::vector<Value> ids);

Digest digest_of_kernel(std::string_view name, std::string_view demangled, std::string_view mangled,
                        FieldBuffer& key);

void hash_range(FieldBuffer& key, const NvtxRange& range);

/// `key` is only room to work in.
Digest digest_of_state(std::span<const NvtxDomain> domains, FieldBuffer& key);

/// `attributes` is the digest of its device__attribute_* metrics. The warp size is 0 if unknown.
Digest digest_of_device(std::string_view attributes, std::string_view vendor, std::int64_t warp_size);

/// Gives the NVTX states and devices of formats 1 and 2 those digests, so that new runs share their rows.
void renew_digests(Connection& db);

/// Format 2 took a symbol that PyTorch had left mangled for the kernel's name. This names such kernels as
/// ingest does, so that new runs find them.
void demangle_traced_kernels(Connection& db);

}  // namespace profdb::db
