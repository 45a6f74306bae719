#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace profdb {

/// glibc keeps what is freed in small pieces, and only the thread that allocated it can use it again. This
/// gives it back to the system.
inline void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace profdb
