#include "profdb/version.h"

namespace profdb {

std::string_view version() { return PROFDB_VERSION; }

}  // namespace profdb
