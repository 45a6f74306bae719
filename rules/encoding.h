#pragma once

// Bytes for what is stored with a result, or sent to and from a Python worker. They are CBOR, which unlike
// JSON keeps NaN, and text that is not UTF-8.

#include <string>
#include <string_view>

#include "profdb/frontend.h"

namespace profdb::rules {

/// For the structs of handover.h and python/protocol.h, and db::RuleResult.
template <class T>
std::string encode(const T& value);

/// Throws where the bytes are not an encoded T.
template <class T>
T decode(std::string_view bytes);

/// As db::Finding::tables has it.
std::string table_json(const IFrontend::Table& table);

}  // namespace profdb::rules
