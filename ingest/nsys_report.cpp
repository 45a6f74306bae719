#include "ingest/nsys_report.h"

#include <chrono>
#include <fstream>
#include <tuple>

#include "base/fail.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "base/text.h"
#include "ingest/digest_stream.h"
#include "ingest/nsys/reader.h"

namespace profdb::ingest {
namespace {

namespace fs = std::filesystem;

constexpr auto kLongestExport = std::chrono::hours(2);

std::string quoted_for_shell(const fs::path& path) {
  std::string quoted = "'";
  for (const char c : path.string()) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

class ExportingReader final : public Reader {
 public:
  explicit ExportingReader(fs::path path) : path_(std::move(path)) {}

  db::ReportInfo scan() override {
    export_ = nsys::make_reader(run_export());
    db::ReportInfo info = export_->scan();
    // Two exports of one report differ, so the report itself is what tells that it is stored already.
    std::ifstream content(path_, std::ios::binary);
    std::tie(info.digest, info.bytes) = digest_stream(content);
    return info;
  }

  void read(RecordSink& sink) override { export_->read(sink); }

 private:
  fs::path run_export() const {
    fs::create_directory(folder_.path());
    fs::permissions(folder_.path(), fs::perms::owner_all);  // An export holds the program's environment.
    fs::path file = folder_.path() / "export.sqlite";
    std::vector<std::string> command = {"nsys", "export", "--type", "sqlite", "--output", file.string()};
    // Versions that lack the option refuse it.
    if (const ProcessResult help = run_process({"nsys", "export", "--help"});
        (help.output + help.errors).find("--include-json") != std::string::npos) {
      command.insert(command.end(), {"--include-json", "true"});
    }
    command.push_back(fs::absolute(path_).string());
    const ProcessResult result = run_process(std::move(command), {.time_limit = kLongestExport});
    if (result.succeeded() && exists(file)) return file;
    if (result.outcome == ProcessResult::Outcome::NotStarted) {
      fail(
          ErrorKind::BadInput,
          "only Nsight Systems can read its own format, and `nsys` is not on PATH. Ingest the file that this "
          "writes: nsys export --type sqlite --force-overwrite true {}",
          quoted_for_shell(path_));
    }
    fail(ErrorKind::BadInput,
         "`nsys export` {}. The report must be whole, and the `nsys` on PATH as new as the one that made it",
         result.succeeded() ? "wrote no file" : result.describe());
  }

  fs::path path_;
  TemporaryPath folder_{fs::temp_directory_path() / ("profdb-" + random_digest().hex())};
  std::unique_ptr<Reader> export_;
};

}  // namespace

bool is_nsys_report(const fs::path& path, std::string_view start) {
  const std::string extension = to_lower(path.extension().string());
  return start.starts_with("NVIDIA Tegra Profiler Report") || extension == ".nsys-rep" ||
         extension == ".qdrep";
}

bool is_export_of(const fs::path& report, const fs::path& file) {
  // Copying a folder changes the times of its files, so the session's id is the better witness. A report has
  // it as plain text, after the program's environment.
  if (const std::string session = nsys::session_id(file); !session.empty()) {
    std::string start(std::size_t{4} << 20, '\0');
    std::ifstream(report, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find(session) != std::string::npos;
  }
  std::error_code ignored;
  return last_write_time(file, ignored) >= last_write_time(report, ignored);
}

std::unique_ptr<Reader> open_nsys_report(const fs::path& path) {
  return std::make_unique<ExportingReader>(path);
}

}  // namespace profdb::ingest
