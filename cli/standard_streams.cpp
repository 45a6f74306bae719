#include "cli/standard_streams.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <deque>
#include <mutex>
#include <string>

#include "db/store/sharing/turn.h"

namespace profdb::cli {
namespace {

std::mutex streams_mutex;
std::string stdout_buffer;
int stdout_error = 0;

/// The descriptor and size of each piece in the file. A pipe that is not full takes a piece at once.
std::deque<std::pair<int, std::size_t>> backlog;
std::FILE* backlog_file = nullptr;
off_t backlog_start = 0, backlog_end = 0;

bool must_put_off(int descriptor) {
  pollfd stream{descriptor, POLLOUT, 0};
  return db::Turn::is_any_held() && poll(&stream, 1, 0) == 0;
}

bool put_off(int descriptor, std::string_view piece) {
  if (backlog_file == nullptr) backlog_file = std::tmpfile();
  if (backlog_file == nullptr ||
      pwrite(fileno(backlog_file), piece.data(), piece.size(), backlog_end) != std::ssize(piece))
    return false;
  backlog.emplace_back(descriptor, piece.size());
  backlog_end += std::ssize(piece);
  return true;
}

void write_now(int descriptor, std::string_view bytes) {
  for (ssize_t count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) continue;
    if (descriptor == STDOUT_FILENO) stdout_error = errno;
    return;
  }
}

void write_backlog(bool whole) {
  for (; !backlog.empty() && (whole || !must_put_off(backlog.front().first)); backlog.pop_front()) {
    std::string piece(backlog.front().second, '\0');
    if (pread(fileno(backlog_file), piece.data(), piece.size(), backlog_start) < 0) stdout_error = errno;
    backlog_start += std::ssize(piece);
    write_now(backlog.front().first, piece);
  }
}

void send(int descriptor, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += PIPE_BUF) {
    const std::string_view piece = bytes.substr(at, PIPE_BUF);
    write_backlog(false);
    if ((!backlog.empty() || must_put_off(descriptor)) && put_off(descriptor, piece)) continue;
    write_backlog(true);
    write_now(descriptor, piece);
  }
}

}  // namespace

void write_to(int descriptor, std::string_view text) {
  static const std::size_t buffered = isatty(STDOUT_FILENO) != 0 ? 0 : PIPE_BUF;
  const std::scoped_lock lock(streams_mutex);
  if (descriptor == STDOUT_FILENO) stdout_buffer += text;
  if (descriptor == STDOUT_FILENO && stdout_buffer.size() < buffered) return;
  send(STDOUT_FILENO, stdout_buffer);
  stdout_buffer.clear();
  if (descriptor != STDOUT_FILENO) send(descriptor, text);
}

bool finish_printing() {
  write_to(STDERR_FILENO, "");
  write_backlog(true);
  errno = stdout_error;
  return stdout_error == 0 && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;  // the help uses stdio
}

}  // namespace profdb::cli
