// A build log with the output of `nvcc -Xptxas -v`, among anything else. Only the first line of each group
// names the kernel.
//
//   ptxas info    : 0 bytes gmem, 256 bytes cmem[3]
//   ptxas info    : Compiling entry function '_Z4gemmPf' for 'sm_80'
//   ptxas info    : Function properties for _Z4gemmPf
//       432 bytes stack frame, 536 bytes spill stores, 684 bytes spill loads
//   ptxas info    : Used 32 registers, used 1 barriers, 432 bytes cumulative stack size, 4096 bytes smem, 364
//   bytes cmem[0]

#include <re2/re2.h>

#include <algorithm>

#include "base/fail.h"
#include "base/text.h"
#include "gpu/code_metrics.h"
#include "ingest/compiled/action.h"
#include "ingest/format.h"
#include "ingest/printed/lines.h"

namespace profdb::ingest::ptxas {
namespace {

constexpr std::string_view kEntry = "Compiling entry function";

/// The sum of each "N bytes KIND" in a line whose KIND begins with `what`.
std::uint64_t bytes_of(std::string_view what, std::string_view line) {
  std::uint64_t sum = 0;
  for (const std::string_view part : split(line, ',')) {
    static const RE2 kAmount(R"((\d{1,10}) bytes (.*))", RE2::Latin1);
    std::uint64_t bytes = 0;
    std::string kind;
    if (RE2::PartialMatch(std::string(part), kAmount, &bytes, &kind) && kind.starts_with(what)) sum += bytes;
  }
  return sum;
}

class LogReader final : public Reader {
 public:
  LogReader(Input input, const IngestOptions& /*options*/) : input_(std::move(input)) {}

  db::ReportInfo scan() override {
    db::ReportInfo info{.may_repeat = true};
    input_.digest_into(info);
    bytes_ = static_cast<double>(info.bytes);
    return info;
  }

  void read(RecordSink& sink) override {
    for (LineReader lines(input_.rewound()); const std::optional<std::string_view> line = lines.next();) {
      if (!contains(*line, "ptxas") && !contains(*line, "bytes stack frame")) continue;
      if (std::optional<db::Action> action = take(std::string(*line), lines.number()))
        sink.add(std::move(*action), static_cast<double>(lines.bytes_read()) / bytes_);
    }
    if (kernel_)
      fail(ErrorKind::BadInput, "it is cut short in the lines of the kernel {}", kernel_->mangled_name);
    if (architecture_ == 0) fail(ErrorKind::BadInput, "it names no kernel with its architecture");
  }

 private:
  /// Returns the kernel that this line completes.
  std::optional<db::Action> take(const std::string& line, std::size_t number) {
    static const RE2 kBeginning(R"(Compiling entry function '([^']+)' for 'sm_(\d{2,3}))", RE2::Latin1);
    static const RE2 kProperties(R"(Function properties for ([\w$.]+))", RE2::Latin1);
    static const RE2 kUsed(R"(Used (\d{1,4}) registers)", RE2::Latin1);
    std::string name;
    std::uint64_t registers = 0;
    if (RE2::PartialMatch(line, kBeginning, &name, &architecture_)) {
      if (kernel_) {
        fail(ErrorKind::BadInput,
             "line {} begins a kernel before the last one has ended, so the output of parallel compilers is "
             "mixed; "
             "build with `make --output-sync`, or with Ninja",
             number);
      }
      kernel_ = {.mangled_name = name, .module_constant = module_constant_};
      spills_ = 0;
    } else if (RE2::PartialMatch(line, kProperties, &name)) {
      is_of_kernel_ = kernel_ && name == kernel_->mangled_name;
    } else if (contains(line, "bytes stack frame") && kernel_ && is_of_kernel_) {
      kernel_->stack = bytes_of("stack frame", line);
      spills_ = bytes_of("spill", line);
    } else if (contains(line, "bytes gmem")) {
      module_constant_ = bytes_of("cmem[3]", line);
    } else if (kernel_ && RE2::PartialMatch(line, kUsed, &registers)) {
      kernel_->registers = registers;
      kernel_->stack = std::max(kernel_->stack, bytes_of("cumulative stack", line));
      kernel_->local = bytes_of("lmem", line);
      kernel_->shared = bytes_of("smem", line);
      kernel_->constant = bytes_of("cmem", line);
      db::Action action = compiled::action_of(architecture_, *kernel_);
      compiled::add_metric(action, gpu::code::kSpills, spills_);
      kernel_.reset();
      return action;
    }
    return std::nullopt;
  }

  Input input_;
  double bytes_ = 0;
  int architecture_ = 0;
  std::uint64_t module_constant_ = 0;
  std::optional<cubin::KernelResources> kernel_;
  std::uint64_t spills_ = 0;
  bool is_of_kernel_ = false;  ///< The properties may be those of a function that it calls.
};

bool is_log(const Input& input) {
  static const RE2 kExtension(R"(|\.(?:txt|log|out))");
  if (input.is_in_folder && !RE2::FullMatch(input.extension(), kExtension)) return false;
  const std::string start = input.first_bytes();
  const std::size_t entry = start.find(kEntry);
  return entry != std::string::npos && start.find('\0') > entry;
}

}  // namespace

Format input_format() {
  return {
      .name = "ptxas-log", .traits = compiled::traits(), .is_meant = is_log, .open = make_reader<LogReader>};
}

}  // namespace profdb::ingest::ptxas
