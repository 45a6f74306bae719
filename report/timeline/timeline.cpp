// A timeline for people, in a terminal or as Markdown.

#include "report/print.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.h"
#include "db/store/writer/records.h"
#include "report/escape.h"
#include "report/results/results.h"
#include "report/table.h"

namespace profdb::report {
namespace {

constexpr std::size_t kLongestName = 48;
constexpr std::size_t kLongestKernel = 72;
constexpr std::size_t kAdviceWidth = 98;

std::string percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::string name_cell(std::string_view name) { return shorten(name, kLongestName); }

std::string label_cell(const TracedKernel& kernel) { return shorten(kernel.label, kLongestKernel); }

class TimelinePrinter {
 public:
  TimelinePrinter(Output& out, const Timeline& result, Format format)
      : out_(out), result_(result), format_(format) {
    for (const TracedKernel& kernel : result.kernels) {
      cells_.insert(label_cell(kernel));
      labels_.insert(kernel.label);
    }
  }

  void print() {
    print_devices();
    print_findings();
    print_idle();
    print_gaps();
    print_steps();
    print_ranges();
    print_collectives();
    print_kernels();
    print_kernel_findings();
    print_ncu_commands();
  }

 private:
  std::string escaped(std::string_view text) const {
    return format_ == Format::Markdown ? for_markdown(text) : for_terminal(text);
  }

  void heading(std::string_view text) {
    out_.print(std::exchange(is_first_, false) ? "" : "\n");
    out_.print(format_ == Format::Markdown ? fmt::format("### {}\n\n", escaped(text))
                                           : out_.styled(escaped(text), Style::Bold) + '\n');
  }

  /// Nothing for an empty list.
  template <class Item, class ToRow>
  void table(std::string_view title, std::vector<std::string> columns, const std::vector<Item>& items,
             const ToRow& to_row) {
    if (items.empty()) return;
    heading(title);
    Table rows(out_, format_, std::move(columns));
    for (const Item& item : items) rows.add(to_row(item));
    rows.finish();
  }

  void print_devices() {
    table(fmt::format("Run '{}': how each GPU spent its time", result_.run),
          {"gpu", "model", "time_ns", "compute", "communication", "copies", "idle", "overlapped_ns"},
          result_.devices, [](const DeviceTime& device) -> std::vector<Cell> {
            const auto part = [&](std::int64_t ns) {
              const auto time = static_cast<double>(ns);
              if (ns == 0) return std::string("0");
              return fmt::format("{} ({})", readable(time, "ns"),
                                 percent(time / static_cast<double>(device.window_ns)));
            };
            return {device.label,
                    device.name.empty() && !device.vendor.empty() ? device.vendor + ", unnamed" : device.name,
                    device.window_ns,
                    part(device.compute_ns),
                    part(device.exposed_communication_ns),
                    part(device.exposed_copy_ns()),
                    part(device.idle_ns()),
                    device.overlap_ns};
          });
  }

  void print_findings() {
    if (result_.findings.empty()) return;
    heading("Findings");
    for (const RunFinding& finding : result_.findings) {
      std::string title = escaped(fmt::format("{} ({})", finding.title, finding.rule));
      if (finding.at_stake_ns > 0) title += fmt::format(", {} at stake", readable(finding.at_stake_ns, "ns"));
      if (format_ == Format::Markdown) {
        out_.print(fmt::format("- **{}.** {}\n", title, escaped(finding.message)));
      } else {
        out_.print(out_.styled(title, Style::Yellow) + '\n');
        for (const std::string& line : wrap(escaped(finding.message), kAdviceWidth))
          out_.print("  " + line + '\n');
      }
    }
  }

  void print_idle() {
    table("Idle time by cause", {"idle_ns", "gaps", "cause", "range"}, result_.idle,
          [](const IdleCause& idle) -> std::vector<Cell> {
            return {idle.idle_ns, idle.gaps, cause_text(idle.cause, idle.api_call), name_cell(idle.range)};
          });
  }

  void print_gaps() {
    table("Largest gaps", {"gap_ns", "gpu", "cause", "range", "before"}, result_.gaps,
          [&](const Gap& gap) -> std::vector<Cell> {
            return {gap.duration_ns, result_.devices.at(gap.device).label,
                    cause_text(gap.cause, gap.api_call), name_cell(gap.range),
                    gap.next_work.empty() ? "the step's end" : name_cell(gap.next_work)};
          });
  }

  void print_steps() {
    table("Steps", {"step", "of", "count", "median wall_ns", "shortest_ns", "longest_ns", "median GPU_ns"},
          result_.steps, [](const StepTime& step) -> std::vector<Cell> {
            const std::string owner =
                step.rank ? fmt::format("rank {}", *step.rank) : fmt::format("pid {}", step.pid.value_or(0));
            return {name_cell(step.name), owner,
                    step.count,           step.median_wall_ns,
                    step.min_wall_ns,     step.max_wall_ns,
                    step.median_gpu_ns};
          });
  }

  void print_ranges() {
    table("Ranges", {"range", "count", "wall_ns", "GPU_ns", "launches"}, result_.ranges,
          [](const RangeTime& range) -> std::vector<Cell> {
            const std::string domain = range.domain == db::kDefaultDomain ? "" : range.domain + "@";
            return {name_cell(domain + range.name), range.count, range.wall_ns, range.gpu_ns, range.launches};
          });
  }

  void print_collectives() {
    const auto amount = [](auto value, std::string_view unit) {
      return value ? Cell(readable(static_cast<double>(*value), unit)) : Cell();
    };
    table("Collectives",
          {"collective", "ranks", "size", "count", "total_ns", "waiting", "bandwidth", "on each link"},
          result_.collectives, [&](const CollectiveTime& it) -> std::vector<Cell> {
            return {name_cell(it.name),
                    it.group_size ? fmt::format("{} of {}", it.traced_ranks, *it.group_size)
                                  : std::to_string(it.traced_ranks),
                    amount(it.bytes, "byte"),
                    it.count,
                    it.total_ns,
                    it.wait_ns ? amount(it.wait_ns, "ns") : "unknown",
                    amount(it.bytes_per_second, "byte/s"),
                    amount(it.bus_bytes_per_second, "byte/s")};
          });
  }

  /// Shortened, unless it could then be taken for another.
  std::string kernel_cell(const TracedKernel& kernel) const {
    return cells_.count(label_cell(kernel)) > 1 ? differing_part(kernel) : label_cell(kernel);
  }

  /// The label's start, and then the place where it first differs from the most similar one.
  std::string differing_part(const TracedKernel& kernel) const {
    constexpr std::size_t kHead = 16;
    std::size_t common = 0;
    const auto compare_with = [&](std::string_view other) {
      const auto at = std::ranges::mismatch(kernel.label, other).in1;
      common = std::max(common, static_cast<std::size_t>(at - kernel.label.begin()));
    };
    const auto own = labels_.lower_bound(kernel.label);
    if (own != labels_.begin()) compare_with(*std::prev(own));
    if (std::next(own) != labels_.end()) compare_with(*std::next(own));
    if (common < 2 * kHead) return label_cell(kernel);
    return fmt::format("{}…{}…", kernel.label.substr(0, kHead),
                       kernel.label.substr(common - kHead, kLongestKernel - kHead - 2));
  }

  void print_kernels() {
    const bool any_is_profiled = std::ranges::any_of(
        result_.kernels, [](const TracedKernel& kernel) { return !kernel.profiled_in.empty(); });
    std::vector<std::string> columns = {"kernel", "launches", "total_ns", "share"};
    if (any_is_profiled) columns.insert(columns.end(), {"profiled in", "bottleneck"});
    table("Kernels", columns, result_.kernels, [&](const TracedKernel& kernel) {
      const bool on_other_gpu =
          !kernel.profiled_device.empty() &&
          std::ranges::count(result_.devices, kernel.profiled_device, &DeviceTime::name) == 0;
      std::vector<Cell> row = {kernel_cell(kernel),
                               kernel.launches,
                               kernel.total_ns,
                               percent(kernel.share),
                               kernel.profiled_in + (on_other_gpu ? ", on " + kernel.profiled_device : ""),
                               kernel.bottleneck};
      row.resize(columns.size());
      return row;
    });
  }

  /// By their time at stake in this run. Those without an estimate follow, by their kernel's time.
  void print_kernel_findings() {
    using Found = std::pair<const TracedKernel*, const KernelFinding*>;
    std::vector<Found> all;
    for (const TracedKernel& kernel : result_.kernels) {
      for (const KernelFinding& finding : kernel.findings) all.emplace_back(&kernel, &finding);
    }
    std::ranges::stable_sort(all, std::greater(),
                             [](const Found& found) { return found.second->at_stake_ns; });
    table("What was found in their profiles", {"at stake_ns", "kernel", "finding", "rule"}, all,
          [&](const Found& found) -> std::vector<Cell> {
            const KernelFinding& finding = *found.second;
            return {finding.at_stake_ns ? Cell(*finding.at_stake_ns) : Cell(), kernel_cell(*found.first),
                    finding.title, finding.rule};
          });
  }

  void print_ncu_commands() {
    bool is_first = true;
    for (const TracedKernel& kernel : result_.kernels) {
      if (kernel.ncu_command.empty() ||
          kernel.total_ns < kLeastPartToProfile * result_.kernels.front().total_ns)
        continue;
      if (std::exchange(is_first, false))
        heading("To profile the large kernels that Nsight Compute has not measured");
      out_.print(fmt::format("{}{}\n", format_ == Format::Markdown ? "    " : "  ",
                             for_terminal(kernel.ncu_command)));
    }
  }

  static constexpr double kLeastPartToProfile = 0.02;  ///< Of the largest kernel's time.

  Output& out_;
  const Timeline& result_;
  Format format_;
  std::multiset<std::string> cells_;
  std::multiset<std::string_view> labels_;
  bool is_first_ = true;
};

}  // namespace

std::string cause_text(const std::string& cause, const std::string& call) {
  if (cause == "synchronisation") return "synchronised in " + call;
  if (cause == "cuda_call") return "slow " + call;
  if (cause == "late_host") return "the host was late";
  if (cause == "launch_rate") return "between launches";
  return cause == "queued" ? "launched, not yet started" : cause;
}

void print(Output& out, const Timeline& result, Format format) {
  if (format == Format::Json) return print_document(out, json_of(result));
  format == Format::Csv ? print_records(out, format, result.devices)
                        : TimelinePrinter(out, result, format).print();
  for (const std::string& note : result.notes) out.notice("note: " + note);
}

}  // namespace profdb::report
