#pragma once

#include <stdexcept>
#include <string>

namespace profdb {

enum class ErrorKind {
  InvalidArgument,  ///< The caller asked for something malformed.
  NotFound,         ///< A named run, report, action or file does not exist.
  OutOfRange,       ///< An index past the end of a sequence.
  BadInput,         ///< A file that cannot be read as what it should be.
  Storage,          ///< The database or the disk refused.
};

/// The one exception that profdb throws. Its message names the subject, the cause and what to do next.
class __attribute__((visibility("default"))) Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace profdb
