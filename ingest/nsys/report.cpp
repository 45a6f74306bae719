#include "ingest/nsys/report.h"

#include <chrono>
#include <fstream>

#include "base/fail.h"
#include "base/process.h"
#include "base/text.h"
#include "ingest/nsys/export_file.h"

namespace profdb::ingest::nsys {
namespace {

namespace fs = std::filesystem;

constexpr auto kLongestExport = std::chrono::hours(2);

/// Empty for the exports of old versions, and for other files.
std::string session_id(const fs::path& path) {
  try {
    return ExportFile(path).value_named("META_DATA_CAPTURE", "PROFILING_SESSION_UUID").value_or("");
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

bool has_report_extension(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  return extension == ".nsys-rep" || extension == ".qdrep";
}

bool is_export_of(const fs::path& report, const fs::path& file) {
  // Copying a folder changes the times of its files, so the session's id is the better witness. A report has
  // it as plain text, after the program's environment.
  if (const std::string session = session_id(file); !session.empty()) {
    std::string start(std::size_t{4} << 20, '\0');
    std::ifstream(report, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find(session) != std::string::npos;
  }
  std::error_code ignored;
  return last_write_time(file, ignored) >= last_write_time(report, ignored);
}

fs::path export_report(const fs::path& report, const fs::path& folder) {
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::owner_all);  // An export holds the program's environment.
  fs::path file = folder / "export.sqlite";
  std::vector<std::string> command = {"nsys", "export", "--type", "sqlite", "--output", file.string()};
  // Versions that lack the option refuse it.
  if (const ProcessResult help = run_process({"nsys", "export", "--help"});
      (help.output + help.errors).find("--include-json") != std::string::npos) {
    command.insert(command.end(), {"--include-json", "true"});
  }
  command.push_back(fs::absolute(report).string());
  const ProcessResult result = run_process(std::move(command), {.time_limit = kLongestExport});
  if (result.succeeded() && exists(file)) return file;
  if (result.outcome == ProcessResult::Outcome::NotStarted) {
    fail(ErrorKind::BadInput,
         "only Nsight Systems can read its own format, and `nsys` is not on PATH. Ingest the file that this "
         "writes: nsys export --type sqlite --force-overwrite true {}",
         quoted_for_shell(report.string()));
  }
  fail(ErrorKind::BadInput,
       "`nsys export` {}. The report must be whole, and the `nsys` on PATH as new as the one that made it",
       result.succeeded() ? "wrote no file" : result.describe());
}

}  // namespace profdb::ingest::nsys
