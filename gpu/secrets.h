#pragma once

// A profiled program's command line can hold passwords and tokens, and databases are shared.

#include <span>
#include <string>
#include <string_view>

namespace profdb::gpu {

/// The command line with `***` in place of each value that looks like a secret. All else stays as it is, and
/// masking twice changes nothing more.
///
///   env HF_TOKEN=*** train --api-key *** --db postgres://me:***@host --max-tokens 512
std::string mask_secrets(std::string_view command_line);

/// Likewise from the words of a command, which tell where a secret with spaces ends.
std::string mask_secrets_in_words(std::span<const std::string> words);

}  // namespace profdb::gpu
