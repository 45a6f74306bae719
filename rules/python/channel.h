#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace profdb::rules {

/// One end of a socket, which it owns. A message is a zero byte, a length and that many bytes. Anything else
/// is text: a crashing interpreter can do no more than write its traceback to a descriptor, and this is the
/// one.
class Channel {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  explicit Channel(int socket) : socket_(socket) {}

  /// To a closed other end this does nothing, and the next receive() tells.
  void send(std::string_view message) const;

  /// Empty at the deadline, or when the other end has closed.
  std::optional<std::string> receive(Deadline deadline = Deadline::max());

  bool is_closed() const { return closed_; }

  /// Reads to the end or the deadline, and returns the text that is not a message.
  std::string last_words(Deadline deadline);

 private:
  bool read_more(Deadline deadline);

  Descriptor socket_;
  bool closed_ = false;
  std::string buffer_;
};

}  // namespace profdb::rules
