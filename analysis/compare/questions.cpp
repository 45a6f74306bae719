#include "analysis/compare/questions.h"

#include <algorithm>

#include "analysis/compare/checks.h"
#include "analysis/compare/exemptions.h"
#include "analysis/compare/floors.h"
#include "analysis/noise/policy.h"
#include "base/units.h"

namespace profdb::analysis {
namespace {

/// The ranks of some launches in the order of their durations.
struct Size {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// One launch shape can serve small and large inputs. Among many launches, one alone is an outlier.
std::vector<Size> sizes_of(const db::Durations& durations) {
  std::vector<Size> sizes;
  double previous = 0;
  for (const db::Durations::Slice& slice : durations.slices()) {
    const std::size_t rank = sizes.empty() ? 0 : sizes.back().end;
    if (sizes.empty() ||
        slice.mean - previous > std::max(kPolicy.size_gap * previous, kPolicy.assumed_jitter_ns))
      sizes.push_back({rank, rank});
    sizes.back().end += slice.count;
    previous = slice.mean;
  }
  if (durations.count() >= kPolicy.many_launches)
    std::erase_if(sizes, [](const Size& size) { return size.end - size.begin == 1; });
  return sizes;
}

class Asker {
 public:
  Asker(const Context& context, const Kernel& kernel, const Surroundings& surroundings)
      : context_(context), kernel_(kernel), surroundings_(surroundings) {}

  std::vector<Question> run() {
    for (gate_ = 0; gate_ < context_.metrics.size(); ++gate_) {
      if (!metric().applies_to(kernel_.name()) || kernel_.has_facts_for(context_.metrics[gate_])) continue;
      if (!metric().is_duration() || kernel_.name().is_event()) {
        ask("median", median_launch(), launches_);
      } else if (!kernel_.lacks_a_time()) {
        ask_about_time();
      }
    }
    return std::move(questions_);
  }

 private:
  const Metric& metric() const { return kernel_.metrics[gate_]; }
  Statistic median_launch() const {
    return [gate = gate_](const Measurement& it) { return it.values[gate]; };
  }

  void ask_about_time() {
    const Presence& before = *kernel_.row.baseline;
    const Presence& after = *kernel_.row.candidate;
    evidence_ = {.clock = kernel_.clock, .is_waiting = check_waiting(kernel_)};
    const bool counts =
        kernel_.has_new_count() && context_.counts_are_comparable && !surroundings_.has_variants;
    // Where the same work may be divided differently, one launch says nothing. Many launches of one shape are
    // those of a benchmark that chooses how often to repeat.
    const bool is_divided_anew =
        counts && (kernel_.has_new_shape() || launches_ < static_cast<double>(kPolicy.many_launches));
    if (!is_divided_anew) ask_about_launches();
    if (!counts) return;
    evidence_.is_count = true;
    evidence_.is_one_launch = false;
    evidence_.is_taken_over = surroundings_.run_is_faster && after.launches > before.launches &&
                              kernel_.candidate_ns() / after.launches <=
                                  (1 + kPolicy.assumed) * kernel_.baseline_ns() / before.launches;
    evidence_.clock.reset();
    ask("total time", total_time_of, before.launches, true);
  }

  /// A kernel of a suite counts for itself, in each of its sizes. One of a trace counts for the time it
  /// takes.
  void ask_about_launches() {
    const db::Durations& durations = kernel_.baseline->back().measurement.durations;
    const std::vector<Size> sizes = kernel_.has_new_count() ? std::vector<Size>() : sizes_of(durations);
    if (kernel_.is_traced()) {
      ask("mean without the slowest", mean_without_slowest, launches_);
    } else if (sizes.size() < 2 || kernel_.newest().durations.count() != durations.count()) {
      ask("median", median_launch(), launches_);
    } else {
      for (const auto [begin, end] : sizes) {
        const auto of_size = [=, count = durations.count()](const Measurement& it) {
          return it.durations.count() == count ? std::optional(it.durations.median(begin, end))
                                               : std::nullopt;
        };
        ask("median of the launches near " + readable(durations.median(begin, end), "ns"), of_size,
            static_cast<double>(end - begin));
      }
    }
    if (launches_ < 2) return;
    evidence_.is_one_launch = check_one_launch(kernel_, questions_.back().samples.assumed.relative);
    ask("mean", mean_of, launches_);
  }

  void ask(std::string statistic, const Statistic& value, double launches, bool is_total = false) {
    const double added_up = is_total ? kernel_.row.baseline->launches : 1;
    const Extent extent{launches, added_up,
                        surroundings_.compute_ns * added_up / kernel_.row.baseline->launches};
    Samples samples = samples_for(context_, gate_, kernel_, extent);
    samples.earlier = observations_of(kernel_.earlier, value);
    samples.baseline = observations_of(*kernel_.baseline, value);
    samples.candidate = observations_of(*kernel_.candidate, value);
    if (samples.baseline.empty() || samples.candidate.empty()) return;
    samples.baseline.front().is_new_build =
        !kernel_.earlier.empty() &&
        is_new_build(identity_of(kernel_.earlier), kernel_.baseline->front().measurement.identity);
    samples.code_changed = kernel_.row.code_changed == true;
    for (const Track* track : {kernel_.baseline, kernel_.candidate}) {
      const auto rounding = [&](const Measurement& it) {
        return it.rounding(metric(), it.values[gate_].value_or(0));
      };
      samples.rounding += added_up * std::ranges::max(collect(*track, rounding));
    }
    mark_accepted_levels(context_, kernel_.name(), samples);
    questions_.push_back(
        {gate_, std::move(statistic), is_total, extent.whole_run > 0, std::move(samples),
         metric().is_duration() ? evidence_ : Evidence{.lacks_direction = !metric().has_direction}});
  }

  const Context& context_;
  const Kernel& kernel_;
  const Surroundings& surroundings_;
  double launches_ = std::min(kernel_.row.baseline->launches, kernel_.row.candidate->launches);
  std::size_t gate_ = 0;
  Evidence evidence_;
  std::vector<Question> questions_;
};

}  // namespace

std::vector<Question> questions_about(const Context& context, const Kernel& kernel,
                                      const Surroundings& surroundings) {
  return Asker(context, kernel, surroundings).run();
}

}  // namespace profdb::analysis
