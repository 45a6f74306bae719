#pragma once

#include <sys/socket.h>

#include <list>
#include <mutex>

namespace profdb::report::serve {

/// The connections that are not being answered for a request with the token. When there are too many, the
/// oldest is cut off. So they cannot use up threads or descriptors, and however slow they are, a newcomer is
/// heard at once.
class Strangers {
 public:
  /// That of one connection, which begins as a stranger. Its socket must outlive this.
  class Place {
   public:
    Place(Strangers& all, int socket) : all_(all), socket_(socket) { enter(); }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() { leave(); }

    void enter() {
      const std::scoped_lock lock(all_.mutex_);
      all_.sockets_.remove(socket_);
      all_.sockets_.push_back(socket_);
      if (all_.sockets_.size() <= kMost) return;
      shutdown(all_.sockets_.front(), SHUT_RDWR);
      all_.sockets_.pop_front();
    }

    void leave() {
      const std::scoped_lock lock(all_.mutex_);
      all_.sockets_.remove(socket_);
    }

   private:
    Strangers& all_;
    int socket_;
  };

 private:
  static constexpr std::size_t kMost = 256;

  std::mutex mutex_;
  std::list<int> sockets_;
};

}  // namespace profdb::report::serve
