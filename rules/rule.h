#pragma once

// A built-in rule implements the same public interface as a user's.
#include "profdb/rule.h"  // IWYU pragma: export
