#include "record/nvtx/recording.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/fail.h"
#include "base/process.h"
#include "base/process_identity.h"
#include "base/utf8.h"
#include "db/store/writer/report_writer.h"
#include "record/nvtx/definitions.h"
#include "record/nvtx/event_builder.h"
#include "record/nvtx/spool_file.h"

namespace profdb::record {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLibraryName = "libprofdb_inject.so";

// The identity of the recording process follows.
constexpr std::string_view kFolderPrefix = "profdb-record-";

fs::path find_library(const fs::path& chosen) {
  const fs::path library = chosen.empty() ? support_folder() / kLibraryName : chosen;
  if (!exists(library))
    fail(ErrorKind::NotFound, "{} is missing; build or install profdb again", library.string());
  // NVTX says nothing if a program cannot load it.
  fs::path real = canonical(library);
  void* loaded = dlopen(real.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (loaded == nullptr) {
    fail(ErrorKind::BadInput, "the recording library cannot be loaded: {}; build or install profdb again",
         dlerror());
  }
  dlclose(loaded);
  return real;
}

// Not a name that a process gives its file.
constexpr std::string_view kNoteName = ".note";

/// Absolute, as the program may change its working folder.
fs::path spool_parent() {
  const std::string_view chosen = environment_variable("TMPDIR");
  return fs::absolute(chosen.empty() ? "/tmp" : chosen);
}

fs::path make_folder() {
  std::string folder =
      spool_parent() / fmt::format("{}{},XXXXXX", kFolderPrefix, ProcessIdentity::of_this_process().encode());
  if (mkdtemp(folder.data()) == nullptr) {
    fail(ErrorKind::Storage, "cannot make a temporary folder in {}: {}; set TMPDIR to another place",
         spool_parent().string(), std::strerror(errno));
  }
  return folder;
}

/// Whether it is a recording's folder of this user. Locks cannot be trusted to reach other machines.
bool is_own_folder(const fs::path& folder) {
  const std::string name = folder.filename();
  struct stat status{};
  if (!name.starts_with(kFolderPrefix) || lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid()) {
    return false;
  }
  const ProcessIdentity self = ProcessIdentity::of_this_process();
  const std::optional<ProcessIdentity> owner = ProcessIdentity::decode(name.substr(kFolderPrefix.size()));
  return owner && (owner->boot == self.boot || owner->host == self.host);
}

/// A process holds a lock on its file for as long as it has that mapped.
bool is_being_written(const fs::path& process_file) {
  const Descriptor file(open(process_file.c_str(), O_RDWR | O_CLOEXEC));
  return flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

void store_process(db::Connection& db, ReportId report, db::ReportWriter& writer, const SpoolFile& file,
                   const std::string& host, bool is_running) {
  const spool::ProcessHeader& header = file.header();
  const db::Process process{header.pid, host, valid_utf8(header.name)};
  const auto warn = [&](const char* code, std::string_view what, std::int64_t count = 1) {
    writer.add(
        db::Diagnostic{code, fmt::format("process {} ({}): {}", process.pid, process.name, what), count});
  };
  if (is_running) {
    warn("still_running", "outlived the program, and its later events are missing; --wait-all waits for it");
  }
  if (header.dropped != 0) {
    warn("dropped_events", "an NVTX call could not be written; TMPDIR may be full", header.dropped);
  }

  Definitions definitions(db, report, header);
  EventBuilder builder(writer, definitions, process, header.inherited_ranges);
  try {
    file.read(SpoolFile::Part::Definitions, [&](const SpoolRecord& record) { definitions.add(record); });
    file.read(SpoolFile::Part::Events, [&](const SpoolRecord& record) { builder.add(record); });
    builder.finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::BadInput) throw;
    warn("damaged_recording",
         fmt::format("its events end early, as they were overwritten: {}", error.what()));
  }
}

}  // namespace

Recording::Recording(const fs::path& library, std::string_view note)
    : library_(find_library(library)),
      folder_(make_folder()),
      lock_(open((folder_ / kNoteName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  flock(lock_.get(), LOCK_EX);  // first, since an empty note is nobody's to salvage
  std::ofstream(folder_ / kNoteName) << note;
}

Recording::Recording(fs::path folder)
    : folder_(std::move(folder)),
      lock_(open((folder_ / kNoteName).c_str(), O_RDWR | O_CLOEXEC)),
      is_kept_(true) {}

Recording::~Recording() {
  std::error_code ignored;
  if (!is_kept_) remove_all(folder_, ignored);
}

void Recording::for_each_abandoned(const std::function<bool(const Recording&, std::string_view)>& salvage) {
  std::error_code error;
  for (fs::directory_iterator at(spool_parent(), error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (!is_own_folder(*at)) continue;
    Recording found(at->path());
    if (flock(found.lock_.get(), LOCK_EX | LOCK_NB) != 0) continue;
    // Empty also if its recorder has just finished, and removed it.
    std::string note;
    std::getline(std::ifstream(found.folder_ / kNoteName), note);
    if (!note.empty() && std::ranges::none_of(found.process_files(), is_being_written))
      found.is_kept_ = !salvage(found, note);
  }
}

std::map<std::string, std::string> Recording::environment() const {
  return {{"NVTX_INJECTION64_PATH", library_}, {spool::kFolderVariable, folder_}};
}

std::set<fs::path> Recording::process_files() const {
  std::set<fs::path> files{fs::directory_iterator(folder_), fs::directory_iterator()};
  files.erase(folder_ / kNoteName);
  return files;
}

std::size_t Recording::store(db::Connection& db, ReportId report, const std::string& host) const {
  db::ReportWriter writer(db, report);
  for (const fs::path& path : process_files()) {
    const SpoolFile file(path);
    if (file.has_header()) {
      store_process(db, report, writer, file, host, is_being_written(path));
    } else {
      writer.add(
          db::Diagnostic{"dropped_events", "a process could write none of its events; TMPDIR may be full"});
    }
  }
  // Only a recording that was found has no library.
  if (library_.empty()) {
    writer.add(db::Diagnostic{"damaged_recording",
                              "`record` did not finish, so the program may have been cut short"});
  }
  writer.finish();
  return writer.event_count();
}

}  // namespace profdb::record
