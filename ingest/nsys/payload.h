#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace profdb::ingest::nsys {

/// An export's JSON payload as the one object that an event has; empty if it is not JSON. Several payloads
/// come as an array of objects, whose entries are merged, the later winning. Anything else becomes "value".
std::optional<std::string> as_one_object(std::string_view json);

}  // namespace profdb::ingest::nsys
