#include "base/digest.h"

#include <xxhash.h>

#include <new>
#include <random>

#include "base/text.h"
#include "base/text_map.h"

namespace profdb {
namespace {

Digest from_hash(XXH128_hash_t hash) {
  XXH128_canonical_t canonical;
  XXH128_canonicalFromHash(&canonical, hash);
  Digest digest;
  std::memcpy(digest.bytes.data(), canonical.digest, digest.bytes.size());
  return digest;
}

}  // namespace

std::string Digest::hex() const { return to_hex(view()); }

Digest digest_of(std::string_view content) { return from_hash(XXH3_128bits(content.data(), content.size())); }

std::size_t TextHash::operator()(std::string_view text) const {
  return XXH3_64bits(text.data(), text.size());
}

Digest random_digest() {
  std::random_device source;
  Digest digest;
  for (char& byte : digest.bytes) byte = static_cast<char>(source());
  return digest;
}

Hasher::Hasher() : state_(XXH3_createState()) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

Hasher& Hasher::append(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Digest Hasher::digest() const { return from_hash(XXH3_128bits_digest(state_.get())); }

void Hasher::Free::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

}  // namespace profdb
