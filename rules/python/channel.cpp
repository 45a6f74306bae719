#include "rules/python/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace profdb::rules {
namespace {

using Length = std::uint64_t;
constexpr std::size_t kHeaderSize = 1 + sizeof(Length);

}  // namespace

void Channel::send(std::string_view message) const {
  std::string frame(kHeaderSize, '\0');
  const Length length = message.size();
  std::memcpy(&frame[1], &length, sizeof length);
  frame += message;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

bool Channel::read_more(Deadline deadline) {
  using std::chrono::milliseconds;
  while (!closed_) {
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd readable{socket_.get(), POLLIN, 0};
    if (::poll(&readable, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000))) <= 0) {
      if (left.count() <= 0) return false;
      continue;
    }
    std::array<char, 1 << 14> bytes;
    const ssize_t count = ::read(socket_.get(), bytes.data(), bytes.size());
    if (count > 0) {
      buffer_.append(bytes.data(), count);
      return true;
    }
    closed_ = count == 0 || errno != EINTR;
  }
  return false;
}

std::optional<std::string> Channel::receive(Deadline deadline) {
  do {
    if (buffer_.size() < kHeaderSize || buffer_[0] != '\0') continue;
    Length length = 0;
    std::memcpy(&length, &buffer_[1], sizeof length);
    if (buffer_.size() - kHeaderSize < length) continue;
    std::string message = buffer_.substr(kHeaderSize, length);
    buffer_.erase(0, kHeaderSize + length);
    return message;
  } while (read_more(deadline));
  return std::nullopt;
}

std::string Channel::last_words(Deadline deadline) {
  while (receive(deadline)) continue;
  return buffer_.substr(0, buffer_.find('\0'));
}

}  // namespace profdb::rules
