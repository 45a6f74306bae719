#include "db/store/sharing/turn.h"

#include <fcntl.h>
#include <sys/vfs.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/digest.h"
#include "base/fail.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "base/process_identity.h"
#include "base/text.h"
#include "base/time.h"
#include "db/store/sharing/side_files.h"
#include "db/store/sharing/waiting.h"

namespace profdb::db {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t kNetworkFileSystems[] = {
    0x00006969,  // NFS
    0x0bd00bd0,  // Lustre
    0x47504653,  // GPFS
    0x19830326,  // BeeGFS
    0x00c36400,  // Ceph
    0xaad7aaea,  // PanFS
    0x18031977,  // Weka
    0x20030528,  // OrangeFS
    0x01161970,  // GFS2
    0x7461636f,  // OCFS2
    0x5346414f,  // OpenAFS
    0x6b414653,  // the kernel's AFS
    0xff534d42,  // CIFS
    0xfe534d42,  // SMB2
    0x01021997,  // 9P
    0x786f4256,  // VirtualBox's shared folders
    0x65735546,  // FUSE: sshfs, GlusterFS, JuiceFS, virtiofs and many more
};

using Clock = std::chrono::system_clock;  // for all hosts; if theirs differ, that costs only fairness

constexpr int kTicketSeconds = 5;

std::atomic<int> turns_held;

fs::path lock_folder(const fs::path& database) { return database.string() + "-lock"; }

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error))
    entries.push_back(*at);
  return entries;
}

/// Each holder locks a byte of the `-lock` folder, which its name picks. Unlike a pid, that shows all of its
/// host, in whatever container, that it lives.
struct flock sign_of_life(const fs::path& holder, short type) {
  const auto byte = static_cast<off_t>(DigestHash()(digest_of(holder.filename().string())) >> 2);
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
}

/// Removes turn/HOST/PROCESS, and then what that leaves empty.
void leave(const fs::path& holder) {
  for (const fs::path& folder : {holder, holder.parent_path(), holder.parent_path().parent_path()}) {
    rmdir(folder.c_str());
  }
}

/// Open to those who may write the database, and to its group if that may read it.
bool make_folder(const fs::path& folder, const fs::path& database) {
  struct stat file{};
  if (stat(database.c_str(), &file) != 0 || (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST))
    return false;
  const mode_t group = (file.st_mode & S_IRGRP) != 0 ? S_IRWXG : 0;
  const mode_t others = (file.st_mode & S_IWOTH) != 0 ? S_IRWXO : 0;
  set_access(folder, file, S_IRWXU | group | others);
  return true;
}

[[noreturn]] void fail_to_take_turns(const fs::path& database) {
  const int error = errno;
  fail(ErrorKind::Storage, "{}: cannot take turns with other hosts in {}: {}", database.string(),
       lock_folder(database).string(), std::strerror(error));
}

}  // namespace

/// Other hosts cannot tell that a process has died, so a shell waits for the end of a pipe from it, and then
/// leaves in its name. The second lets the kernel finish closing the dead process's files.
struct Turn::Watcher {
  static constexpr auto kScript =
      R"(cd /; trap '' HUP INT TERM; read -r _; sleep 1; rmdir "$1" "${1%/*}" "${1%/*/*}")";

  explicit Watcher(const fs::path& holder) {
    if (pipe2(ends, O_CLOEXEC) != 0) return;
    const StartOptions options{.descriptors = {{ends[0], 0}, {kNullDevice, 1}, {kNullDevice, 2}},
                               .own_group = true};
    pid = start_process({"/bin/sh", "-c", kScript, "profdb-turn", holder}, options).pid;
  }
  ~Watcher() {
    if (pid > 0 && getpid() == owner) kill_process(pid);
    for (const int end : ends) close(end);
  }

  int ends[2] = {-1, -1};
  pid_t pid = 0, owner = getpid();
};

bool is_shared_between_hosts(const fs::path& database) {
  if (const char* chosen = std::getenv("PROFDB_NETWORK"); chosen != nullptr && *chosen != '\0') {
    return std::strcmp(chosen, "0") != 0;
  }
  struct statfs system{};
  std::error_code ignored;
  return (statfs(database.c_str(), &system) == 0 &&
          std::ranges::count(kNetworkFileSystems, static_cast<std::uint32_t>(system.f_type)) > 0) ||
         is_directory(lock_folder(database), ignored);
}

bool prepare_turns(const fs::path& database) {
  if (may_write(database)) make_folder(lock_folder(database), database);
  return may_write(lock_folder(database));
}

Turn::Turn(const fs::path& database)
    : database_(database),
      turn_(lock_folder(database) / "turn"),
      folder_(open(lock_folder(database).c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat mount{};
  if (folder_.get() < 0 || fstat(folder_.get(), &mount) != 0) fail_to_take_turns(database);
  // Two mounts on one machine share neither locks nor cached pages, so they count as two hosts.
  const ProcessIdentity self = ProcessIdentity::of_this_process();
  const std::string host = fmt::format("{}-{}", self.boot.empty() ? self.host : self.boot, mount.st_dev);
  own_ = turn_ / host / (self.encode() + ',' + random_digest().hex().substr(0, 8));
  if (struct flock lock = sign_of_life(own_, F_RDLCK); fcntl(folder_.get(), F_OFD_SETLK, &lock) != 0)
    fail_to_take_turns(database);
  watcher_ = std::make_unique<Watcher>(own_);

  const Clock::time_point arrival = Clock::now();
  std::unique_ptr<TemporaryPath> ticket;
  for (Wait wait(database); !try_to_enter(arrival);) {
    const fs::path renewed = turn_.parent_path() / fmt::format("{},{},{}", arrival.time_since_epoch().count(),
                                                               current_time(), host);
    make_folder(renewed, database);
    if (!ticket || ticket->path() != renewed) ticket = std::make_unique<TemporaryPath>(renewed);
    const std::string reason = fmt::format("{} is using it; if that has ended, remove the folder {}",
                                           clear_ended_holders(), turn_.string());
    if (!wait.pause(reason)) fail(ErrorKind::Storage, "{}: stopped waiting: {}", database.string(), reason);
  }
  last_look_ = current_time();
  ++turns_held;
}

Turn::~Turn() {
  --turns_held;
  if (getpid() != watcher_->owner) return;  // a child of fork()
  leave(own_);
  clear_ended_holders();
}

bool Turn::is_any_held() { return turns_held > 0; }

bool Turn::is_wanted() {
  const time_t now = current_time();
  return std::exchange(last_look_, now) != now && is_behind_another_host(Clock::now());
}

bool Turn::try_to_enter(Clock::time_point arrival) const {
  // A holder that has started this process may be waiting for it. So may one in this process, if it stays.
  const auto is_kin = [&](const fs::path& holder) {
    const std::optional<ProcessIdentity> process = ProcessIdentity::decode(holder.filename().string());
    return process && process->is_self_or_ancestor() &&
           (process->pid != getpid() || Clock::now() > arrival + std::chrono::seconds(2));
  };
  if (is_behind_another_host(arrival) && std::ranges::none_of(entries_of(own_.parent_path()), is_kin))
    return false;
  if (make_folder(own_, database_)) return true;
  if (!entries_of(turn_).empty()) return false;
  const TemporaryPath offer(turn_.parent_path() / own_.filename());
  const fs::path holder = offer.path() / own_.lexically_relative(turn_);
  for (const fs::path& folder : {offer.path(), holder.parent_path(), holder}) {
    if (!make_folder(folder, database_)) fail_to_take_turns(database_);
  }
  if (rename(offer.path().c_str(), turn_.c_str()) == 0) return true;
  // If NFS loses its answer and repeats the request, a rename that worked fails with ENOENT.
  if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOENT && errno != ESTALE)
    fail_to_take_turns(database_);
  return make_folder(own_, database_);
}

bool Turn::is_behind_another_host(Clock::time_point arrival) const {
  return std::ranges::any_of(entries_of(turn_.parent_path()), [&](const fs::path& ticket) {
    const std::string name = ticket.filename();
    const std::vector<std::string_view> fields = split(name, ',');
    if (fields.size() != 3) return false;
    const bool has_expired = fields[1] < std::to_string(current_time() - kTicketSeconds);
    if (has_expired) rmdir(ticket.c_str());
    return !has_expired && fields[0] < std::to_string(arrival.time_since_epoch().count()) &&
           fields[2] != own_.parent_path().filename();
  });
}

std::string Turn::clear_ended_holders() const {
  std::string description = "another host";
  for (const fs::path& host : entries_of(turn_)) {
    for (const fs::path& holder : entries_of(host)) {
      const std::optional<ProcessIdentity> process = ProcessIdentity::decode(holder.filename().string());
      if (!process) continue;
      struct flock lock = sign_of_life(holder, F_WRLCK);
      const bool is_unlocked = fcntl(folder_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
      // A pid still tells on this machine if the file system has been mounted anew.
      if (host == own_.parent_path() ? is_unlocked : process->has_ended()) {
        leave(holder);
      } else {
        description = process->describe();
      }
    }
    rmdir(host.c_str());  // empty if its last process was killed while it left
  }
  return description;
}

}  // namespace profdb::db
