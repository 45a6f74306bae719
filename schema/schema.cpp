#include "schema/schema.h"

#include <string>

namespace profdb {

int version_of(const EmbeddedFile& migration) {
  return std::stoi(std::string(migration.path.substr(migration.path.find('/') + 1)));
}

}  // namespace profdb
