#include "ingest/other_formats.h"

#include <re2/re2.h>

#include <span>

#include "base/fail.h"
#include "db/store/connection.h"
#include "ingest/pytorch/trace_file.h"

namespace profdb::ingest {
namespace {

constexpr OtherFormat kNvprof{"nvprof output",
                              "Profile with `nsys profile` or `ncu -o`, and ingest their files"};
constexpr OtherFormat kNsysStats{
    "`nsys stats` output",
    "Ingest the .nsys-rep that it came from, or the .sqlite that `nsys stats` left beside that"};
constexpr OtherFormat kNvbench{"a table of NVBench", "Run the benchmark with --json FILE, and ingest that"};
constexpr OtherFormat kGoogleBenchmark{"a table of Google Benchmark",
                                       "Run the benchmark with --benchmark_out=FILE, and ingest that"};
constexpr OtherFormat kNcuSummary{
    "an ncu summary page",
    "It has no single launches; print it without --print-summary, or ingest the report"};
constexpr OtherFormat kPyTorchTable{"a table of the PyTorch profiler",
                                    "Save a trace with `export_chrome_trace`, and ingest that"};
constexpr OtherFormat kOtherTrace{"Trace Event JSON of another tool than the PyTorch profiler, such as JAX",
                                  "Profile with `nsys profile` or `ncu -o`, and ingest their files"};

constexpr std::string_view kUnpack = "Unpack it, and ingest what it holds";
constexpr OtherFormat kArchive{"a tar or zip archive", kUnpack};
constexpr OtherFormat kCompressed{"a compressed file other than a .ncu-repz or a gzipped PyTorch trace",
                                  kUnpack};
constexpr OtherFormat kUtf16{"UTF-16 text", "Save it as UTF-8"};
constexpr OtherFormat kBinary{"binary data of an unknown kind", kWhatIsRead};

struct Mark {
  Mark(const OtherFormat& of, const char* text) : format(&of), pattern(text, RE2::Latin1) {}
  const OtherFormat* format;
  RE2 pattern;
};

const OtherFormat* first_marked(std::span<const Mark> marks, std::string_view text) {
  for (const Mark& mark : marks) {
    if (RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), mark.pattern)) return mark.format;
  }
  return nullptr;
}

}  // namespace

void refuse(const OtherFormat* format) {
  if (format != nullptr)
    fail(ErrorKind::BadInput, "it is {}, which profdb does not read. {}", format->name, format->advice);
}

const OtherFormat* other_format_of(std::string_view start) {
  static const Mark kMarks[] = {
      {kArchive, R"((?s)^(?:.{257}ustar|PK\x03\x04))"},
      {kCompressed, R"(^(?:\x1f\x8b|\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY))"},
      {kUtf16, R"(^(?:\xff\xfe|\xfe\xff|\x00?(?:[\t-~]\x00){8}))"},
      {kBinary, R"(^[^\x00]{0,1000}\x00)"},
  };
  const OtherFormat* binary = first_marked(kMarks, start);
  return binary != nullptr ? binary : other_format_of_text(start);
}

const OtherFormat* other_format_of_text(std::string_view text) {
  static const Mark kMarks[] = {
      {kNcuSummary, R"(, Invocations \d|Kernel Name\W.*\WInvocations\W)"},
      {kNvprof, R"(==\d+== (?:NVPROF is profiling|Profiling (?:result|application))|GPU activities["':])"},
      {kNvprof, R"(Time\(%\)\W+Time\W+Calls\W+Avg|Start\W+Duration\W+Grid (?:X|Size)\W)"},
      {kNsysStats,
       R"re(Time ?\(%\)\W+Total Time|Start ?\(\w+\)\W+Duration ?\(\w+\)\W+CorrId|"Total Time \(ns\)":)re"},
      {kNvbench, R"(Samples\W+CPU Time(?: \(sec\))?\W+Noise\W+GPU Time)"},
      {kGoogleBenchmark, R"(Benchmark +Time +CPU +Iterations|name,iterations,real_time,cpu_time,)"},
      {kPyTorchTable, R"(Self CPU %\s+Self CPU\s)"},
      {kOtherTrace, R"("traceEvents"\s*:)"},
  };
  return first_marked(kMarks, text);
}

const OtherFormat* other_format_of_database(const std::filesystem::path& path) {
  try {
    // Nsight Systems has CUPTI's tables too, but keeps its names in StringIds.
    db::Connection file(path, db::OpenMode::Foreign);
    const auto is_nvprof = file.find<bool>(R"(
        SELECT max(name = 'StringTable') AND max(name GLOB 'CUPTI_ACTIVITY_KIND_*') FROM sqlite_master)");
    return is_nvprof == true ? &kNvprof : nullptr;
  } catch (const Error&) {
    return nullptr;  // The reader of exports will say what is wrong.
  }
}

std::string first_unpacked_bytes(const std::filesystem::path& path) {
  return std::string(pytorch::TraceFile(path).ahead());
}

}  // namespace profdb::ingest
