#pragma once

// What would be left behind if the program ended this moment. cli/stop_signals.cpp tidies it up.

#include <filesystem>
#include <string>

namespace profdb {

/// Lists one thing for as long as it lives. In a program that has not called list_leftovers(), such as one
/// that uses the library, it does nothing.
class Leftover {
 public:
  enum Kind : char {
    Child = 'c',     ///< A process to end, named by its pid.
    Path = 'p',      ///< A file or folder to remove. List it before it is made.
    Database = 'd',  ///< A database whose log is to be emptied.
  };

  Leftover(Kind kind, const std::string& name);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

 private:
  std::string word_;
};

/// The path of a file or folder that goes with this object, or when a signal stops the program.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::filesystem::path path)
      : path_(std::move(path)), listed_(Leftover::Path, path_) {}
  ~TemporaryPath();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Leftover listed_;
};

/// While it lives, a stop is put off. For what cannot be listed before it exists, such as a process.
class StopDelay {
 public:
  StopDelay();
  StopDelay(const StopDelay&) = delete;
  StopDelay& operator=(const StopDelay&) = delete;
  ~StopDelay();
};

/// The `argv[0]` of the program that gets the list.
inline constexpr const char* kTidyingProgram = "profdb-stopping";

/// Call it before there are threads.
void list_leftovers();

/// For a signal's handler: the list as an `argv`, in which each argument is a kind's letter and a name. From
/// then on, a thread that would change the list halts. Null if it is taken already, or during a StopDelay,
/// whose end sends the signal again.
char* const* take_leftovers(int signal);

}  // namespace profdb
