#include "base/process_identity.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "base/text.h"

namespace profdb {
namespace {

std::string first_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

/// Short, and harmless in a file name and a terminal.
std::string plain(std::string_view text) {
  std::string word(text.substr(0, 40));
  std::ranges::replace_if(
      word, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-'; }, '_');
  return word;
}

struct Status {
  std::string start;
  bool is_zombie = false;
  pid_t parent = 0;
};

/// From "4711 (a name) S 1 ...", whose fields proc(5) numbers from 1.
std::optional<Status> status_of(pid_t pid) {
  const std::string line = first_line(fmt::format("/proc/{}/stat", pid));
  const std::vector<std::string_view> after_name =
      split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  const auto field = [&](std::size_t number) { return after_name[number - 2]; };
  if (after_name.size() < 22) return std::nullopt;
  // Its files are open until the last of its threads has gone.
  return Status{std::string(field(22)), field(3) == "Z" && field(20) == "1",
                std::stoi(std::string(field(4)))};
}

}  // namespace

ProcessIdentity ProcessIdentity::of_this_process() {
  utsname system{};
  uname(&system);
  struct stat own_namespace{};
  stat("/proc/self/ns/pid", &own_namespace);
  const char* name = std::getenv("USER");
  return {.pid = getpid(),
          .start = status_of(getpid()).value_or(Status()).start,
          .pid_namespace = std::to_string(own_namespace.st_ino),
          .boot = plain(first_line("/proc/sys/kernel/random/boot_id")),
          .program = plain(program_invocation_short_name),
          .user = name != nullptr ? plain(name) : fmt::format("uid-{}", geteuid()),
          .host = plain(system.nodename)};
}

std::string ProcessIdentity::encode() const {
  return fmt::format("{},{},{},{},{},{},{}", host, user, program, pid, start, pid_namespace, boot);
}

std::optional<ProcessIdentity> ProcessIdentity::decode(std::string_view text) {
  const std::vector<std::string_view> fields = split(trim(text), ',');
  pid_t number = 0;
  if (fields.size() >= 7) std::from_chars(fields[3].data(), fields[3].data() + fields[3].size(), number);
  if (number <= 0) return std::nullopt;
  return ProcessIdentity{number,           plain(fields[4]), plain(fields[5]), plain(fields[6]),
                         plain(fields[2]), plain(fields[1]), plain(fields[0])};
}

std::string ProcessIdentity::describe() const {
  return fmt::format("process {} ({}) of {} on {}", pid, program, user, host);
}

bool ProcessIdentity::has_ended() const {
  const ProcessIdentity self = of_this_process();
  if (boot.empty() || boot != self.boot || pid_namespace != self.pid_namespace) return false;
  if (kill(pid, 0) != 0 && errno == ESRCH) return true;
  const std::optional<Status> status = status_of(pid);
  return status && (status->is_zombie || status->start != start);
}

bool ProcessIdentity::is_self_or_ancestor() const {
  const ProcessIdentity self = of_this_process();
  if (boot != self.boot || pid_namespace != self.pid_namespace) return false;
  pid_t at = self.pid;
  while (at != 0 && at != pid) at = status_of(at).value_or(Status()).parent;
  return at == pid;
}

}  // namespace profdb
