#include "db/timeline/operator_summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/ranges.h"
#include "base/text.h"
#include "db/store/writer/row_batch.h"
#include "db/store/writer/shared_rows.h"
#include "db/summary/durations.h"
#include "db/timeline/launching_operators.h"
#include "gpu/trace_names.h"

namespace profdb::db::timeline {
namespace {

/// What some calls launched.
struct Launched {
  std::int64_t launches = 0;
  double gpu_ns = 0;
  double communication_ns = 0;
  double host_copy_ns = 0;
  bool uses_tf32 = false;

  void add(const Launched& more) {
    launches += more.launches;
    gpu_ns += more.gpu_ns;
    communication_ns += more.communication_ns;
    host_copy_ns += more.host_copy_ns;
    uses_tf32 |= more.uses_tf32;
  }
};

struct OperatorCall {
  Interval time;
  const gpu::Operator* op = nullptr;
  const gpu::Operator* called_as = nullptr;
  Index site = kNone;
  Index thread = kNone;
  Device device = 0;
  Launched launched;
};

/// Takes the calls of one thread after another, each in their order.
class ChainFinder {
 public:
  struct Chain {
    std::int64_t count = 0;
    double gpu_ns = 0;
    double saving_ns = 0;
  };
  using Key = std::tuple<std::string, double, Index>;  ///< The operators, the elements and the first site.

  explicit ChainFinder(const Trace& trace) {
    const auto are_steps = each_of(trace.range_names, [](const RangeName& it) {
      return it.is_serving_step || gpu::names_a_step(it.folded);
    });
    for (const Thread& thread : trace.threads) {
      auto& times = breaks_.emplace_back(each_of(thread.waits, [](const Call& it) { return it.time.start; }));
      for (const Range& range : thread.ranges) {
        if (are_steps[trace.name_of(range)]) times.push_back(range.time.start);
      }
      std::ranges::sort(times);
    }
  }

  void add(const OperatorCall& call) {
    const bool may_fuse =
        call.op->kind == gpu::OperatorKind::Elementwise && call.op->accesses > call.op->elements;
    if (!links_.empty() && !(may_fuse && follows(links_.back(), call))) end_chain();
    if (may_fuse) links_.push_back(call);
  }

  /// The largest savings first.
  std::vector<std::pair<Key, Chain>> finish() {
    constexpr std::size_t kMostKept = 100;
    end_chain();
    std::vector<std::pair<Key, Chain>> all(chains_.begin(), chains_.end());
    std::ranges::stable_sort(all, std::greater(), [](const auto& it) { return it.second.saving_ns; });
    all.resize(std::min(all.size(), kMostKept));
    return all;
  }

 private:
  bool follows(const OperatorCall& last, const OperatorCall& call) const {
    if (call.thread != last.thread || call.op->elements != last.op->elements) return false;
    const std::vector<std::int64_t>& times = breaks_[call.thread];
    const auto next = std::ranges::upper_bound(times, last.time.start);
    return next == times.end() || *next > call.time.start;
  }

  void end_chain() {
    constexpr std::size_t kMostNames = 6;
    const std::vector<OperatorCall> links = std::exchange(links_, {});
    auto names = each_of(links, [](const OperatorCall& it) { return it.op->name; });
    // A trace does not tell which results are used where. One operator over and over is a loop over tensors.
    if (std::ranges::adjacent_find(names, std::not_equal_to()) == names.end()) return;
    if (names.size() > kMostNames) {
      names.resize(kMostNames);
      names.emplace_back(kEllipsis);
    }
    const double elements = links[0].op->elements;
    const double gpu_ns = sum_of(links, [](const OperatorCall& it) { return it.launched.gpu_ns; });
    const double accesses = sum_of(links, [](const OperatorCall& it) { return it.op->accesses; });
    Chain& chain = chains_[{join(names, ", "), elements, links[0].site}];
    ++chain.count;
    chain.gpu_ns += gpu_ns;
    chain.saving_ns +=
        gpu_ns * std::min(1.0, 2 * static_cast<double>(links.size() - 1) * elements / accesses);
  }

  std::vector<std::vector<std::int64_t>>
      breaks_;  ///< By thread: when it began a step, or waited for the GPU.
  std::vector<OperatorCall> links_;
  std::map<Key, Chain> chains_;
};

class OperatorWriter {
 public:
  OperatorWriter(Connection& db, ReportId report, const Trace& trace)
      : db_(db), report_(report), trace_(trace) {}

  void write() {
    if (!trace_.operators.empty()) {
      walk_launches();
      write_times();
      write_chains();
    }
    write_kernels();
  }

 private:
  using Id = std::optional<std::int64_t>;

  struct Times {
    std::int64_t first_idx = 0;
    Launched launched;
    std::vector<double> durations;
  };

  /// A call is complete once its thread launches something after its end, so few are held at a time.
  void walk_launches() {
    const LaunchingOperators launchers(trace_);
    std::vector<Index> order(trace_.work.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](Index i) { return std::pair(trace_.work[i].thread, trace_.work[i].call.start); });

    std::vector<OperatorCall> open;
    for (const Index index : order) {
      const Work& work = trace_.work[index];
      const OperatorCall call = call_of(work, launchers.find(work));
      const auto is_same = [&](const OperatorCall& it) {
        return it.thread == call.thread && it.op == call.op && it.time.start == call.time.start &&
               it.device == call.device;
      };
      const auto is_over = [&](const OperatorCall& it) {
        return !is_same(it) &&
               (it.thread != call.thread || call.thread == kNone || it.time.end <= work.call.start);
      };
      for (const OperatorCall& it : open) {
        if (is_over(it)) add(it);
      }
      std::erase_if(open, is_over);
      const auto same = std::ranges::find_if(open, is_same);
      same == open.end() ? open.push_back(call) : same->launched.add(call.launched);
      if (trace_.work_names[work.name].kernel_id) kernels_[{work.name, id_of(call.op)}].add(call.launched);
    }
    for (const OperatorCall& it : open) add(it);
    call_rows_.flush();
  }

  OperatorCall call_of(const Work& work, LaunchingOperators::Found found) {
    const auto ns = static_cast<double>(work.ran.length());
    const bool is_host_copy = work.kind == WorkKind::HostCopy || work.kind == WorkKind::PageableCopy;
    OperatorCall call{.time = work.thread == kNone ? Interval{work.ran.start, work.ran.start} : work.call,
                      .thread = work.thread,
                      .device = work.device,
                      .launched = {1, ns, work.kind == WorkKind::Communication ? ns : 0,
                                   is_host_copy ? ns : 0, trace_.work_names[work.name].uses_tf32}};
    if (found.owner == kNone) {
      call.op = outside_
                    .find(work.thread == kNone                   ? kNoLaunchingCall
                          : work.kind == WorkKind::Communication ? kNoOperatorCommunication
                          : work.is_of_graph                     ? kNoOperatorInGraph
                                                                 : kNoOperator)
                    .get();
      if (work.thread == kNone) return call;
      const auto& sites = trace_.threads[work.thread].launch_sites;
      const auto site = std::ranges::lower_bound(sites, std::pair(work.call.start, kNone));
      if (site != sites.end() && site->first == work.call.start) call.site = site->second;
      return call;
    }
    const std::deque<Range>& ranges = trace_.threads[work.thread].ranges;
    call.time = ranges[found.owner].time;
    call.op = trace_.operators[ranges[found.owner].op].get();
    call.site = ranges[found.owner].site;
    if (found.called_as != kNone) call.called_as = trace_.operators[ranges[found.called_as].op].get();
    return call;
  }

  void add(const OperatorCall& call) {
    const std::int64_t op = id_of(call.op);
    const Id site = id_of_site(call.site);
    const std::string_view called_as = call.called_as != nullptr ? call.called_as->name : std::string_view();
    Times& times = times_.try_emplace({op, site, called_as, call.device}, Times{calls_}).first->second;
    times.launched.add(call.launched);
    times.durations.push_back(call.launched.gpu_ns);
    chains_.add(call);
    call_rows_.add({report_, calls_++, op, site,
                    call.thread == kNone ? Param() : trace_.threads[call.thread].thread_id, call.time.start,
                    call.time.length(), call.launched.gpu_ns, call.launched.launches});
  }

  std::int64_t id_of(const gpu::Operator* op) {
    std::int64_t& id = operator_ids_[op];
    if (id == 0) operators_[id = shared_.traced_operator(*op)] = op;
    return id;
  }

  Id id_of_site(Index site) {
    if (site == kNone) return std::nullopt;
    if (site_ids_[site] == 0) site_ids_[site] = shared_.call_site(*trace_.sites[site]);
    return site_ids_[site];
  }

  void write_times() {
    for (auto& [key, times] : times_) {
      const auto& [op, site, called_as, device] = key;
      const Launched& it = times.launched;
      std::ranges::sort(times.durations);
      insert_row(db_, R"(
          _operator_times (report_id, idx, operator_id, call_site_id, called_as, device, calls, launches, gpu_ns,
            communication_ns, host_copy_ns, uses_tf32, durations))",
                 report_, times.first_idx, op, site, unless_empty(called_as), device, times.durations.size(),
                 it.launches, it.gpu_ns, it.communication_ns, it.host_copy_ns, it.uses_tf32,
                 BlobView{Durations::of(times.durations).bytes()});
    }
  }

  void write_chains() {
    for (int position = 0; const auto& [key, chain] : chains_.finish()) {
      const auto& [names, elements, site] = key;
      insert_row(db_,
                 "_operator_chains (report_id, position, operators, elements, call_site_id, count, gpu_ns, "
                 "saving_ns)",
                 report_, position++, names, elements, id_of_site(site), chain.count, chain.gpu_ns,
                 std::round(chain.saving_ns));
    }
  }

  /// The one or two operators that have at least a tenth of a kernel's time.
  static std::string label_of(const std::map<std::string_view, double>& by_operator) {
    std::vector<std::pair<std::string_view, double>> ranked(by_operator.begin(), by_operator.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
    if (ranked.empty()) return "";
    const double least = sum_of(ranked, [](const auto& it) { return it.second; }) / 10;
    std::string label(ranked[0].first);
    if (ranked.size() > 1 && ranked[1].second > least) (label += " or ") += ranked[1].first;
    return label;
  }

  void write_kernels() {
    std::vector<std::map<std::string_view, double>> by_operator(trace_.work_names.size());
    for (const auto& [key, it] : kernels_) {
      const auto [name, op] = key;
      insert_row(db_, "_operator_kernels (report_id, operator_id, kernel_id, launches, gpu_ns)", report_, op,
                 trace_.work_names[name].kernel_id, it.launches, it.gpu_ns);
      const std::string& launcher = operators_[op]->name;
      // Launches without a call ran as the others did. Those of a graph are of operators that nothing names.
      if (launcher != kNoLaunchingCall)
        by_operator[name][launcher.starts_with('(') ? std::string_view() : launcher] += it.gpu_ns;
    }
    for (std::size_t i = 0; const WorkName& name : trace_.work_names) {
      std::map<std::string_view, double>& times = by_operator[i++];
      const auto outside = times.extract("");
      const bool is_mostly_outside =
          outside && outside.mapped() > sum_of(times, [](const auto& it) { return it.second; });
      std::string label = is_mostly_outside ? "" : label_of(times);
      if (label == name.text) label.clear();
      if (label.empty() && !name.communicates) continue;
      insert_row(db_, "_traced_kernels (report_id, kernel_id, operator_name, communicates)", report_,
                 name.kernel_id, label, name.communicates);
    }
  }

  Connection& db_;
  ReportId report_;
  const Trace& trace_;
  SharedRows shared_{db_};
  RowBatch call_rows_{db_, R"(
      _operator_calls (report_id, idx, operator_id, call_site_id, thread_id, start_ns, host_ns, gpu_ns, launches))"};
  gpu::OperatorTable outside_;
  std::unordered_map<const gpu::Operator*, std::int64_t> operator_ids_;
  std::unordered_map<std::int64_t, const gpu::Operator*> operators_;
  std::vector<std::int64_t> site_ids_ = std::vector<std::int64_t>(trace_.sites.size());
  std::int64_t calls_ = 0;
  std::map<std::tuple<std::int64_t, Id, std::string_view, Device>, Times> times_;
  std::map<std::pair<Index, std::int64_t>, Launched> kernels_;  ///< By work name and operator.
  ChainFinder chains_{trace_};
};

}  // namespace
}  // namespace profdb::db::timeline

void profdb::db::summarize_operators(Connection& db, ReportId report, const timeline::Trace& trace) {
  timeline::OperatorWriter(db, report, trace).write();
}
