#include "profdb/profiling_context.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/statistics.h"
#include "base/utf8.h"
#include "db/store/runs.h"
#include "db/store/writer/report_writer.h"
#include "record/live/recording_info.h"

namespace profdb {
namespace {

using TypeNames = std::array<std::string_view, 3>;
constexpr TypeNames kBatchTypes = {"execution_time", "task_overhead", "total_time"};
constexpr TypeNames kProgramTypes = {"execution_time", "setup_time", "teardown_time"};

template <class StatType>
std::size_t index_of(StatType type) {
  const auto index = static_cast<std::size_t>(type);
  if (index >= TypeNames().size()) {
    fail(ErrorKind::InvalidArgument, "{} is not a type of statistic", static_cast<int>(type));
  }
  return index;
}

void accumulate(ProfilingStatistics& statistics, std::uint64_t ns) {
  if (ns > INT64_MAX - statistics.total) {
    fail(ErrorKind::InvalidArgument, "a sample of {} ns takes the total past 292 years; is it negative?", ns);
  }
  statistics.samples.push_back(ns);
  statistics.min = statistics.count == 0 ? ns : std::min(statistics.min, ns);
  statistics.max = std::max(statistics.max, ns);
  statistics.total += ns;
  statistics.mean = statistics.total / ++statistics.count;
}

}  // namespace

double ProfilingStatistics::percentile(double percent) const {
  if (std::isnan(percent) || percent < 0 || percent > 100) {
    fail(ErrorKind::InvalidArgument, "a percentile is from 0 to 100, not {}", percent);
  }
  return samples.empty() ? 0 : quantile({samples.begin(), samples.end()}, percent / 100);
}

double ProfilingStatistics::standard_deviation() const {
  if (samples.size() < 2) return 0;
  const auto n = static_cast<long double>(samples.size());
  const long double average = std::accumulate(samples.begin(), samples.end(), 0.0L) / n;
  long double squares = 0;
  for (const std::uint64_t sample : samples) squares += (sample - average) * (sample - average);
  return static_cast<double>(std::sqrt(squares / (n - 1)));
}

void ProfilingContext::add_sample(ProfilingBatchStatType type, std::uint64_t ns) {
  accumulate(batch_[index_of(type)], ns);
}

void ProfilingContext::add_sample(const Program& program, ProfilingProgramStatType type, std::uint64_t ns) {
  const std::size_t index = index_of(type);
  if (program.name.empty() || program.executable.name.empty()) {
    fail(ErrorKind::InvalidArgument, "a program and its executable each need a name");
  }
  // The executable's total is the greater, so it is the one to refuse a sample.
  accumulate(executables_[program.executable][index], ns);
  accumulate(programs_[program][index], ns);
}

ProfilingStatistics ProfilingContext::get_statistics(ProfilingBatchStatType type) const {
  return batch_[index_of(type)];
}

ProfilingStatistics ProfilingContext::get_statistics(const Program& program,
                                                     ProfilingProgramStatType type) const {
  const auto found = programs_.find(program);
  if (found == programs_.end()) {
    fail(ErrorKind::InvalidArgument, "the program '{}' of '{}' has never had a sample in this context",
         program.name, program.executable.name);
  }
  return found->second[index_of(type)];
}

ProfilingStatistics ProfilingContext::get_statistics(const Executable& executable,
                                                     ProfilingProgramStatType type) const {
  const auto found = executables_.find(executable);
  if (found == executables_.end()) {
    fail(ErrorKind::InvalidArgument, "the executable '{}' has never had a sample in this context",
         executable.name);
  }
  return found->second[index_of(type)];
}

void ProfilingContext::reset() {
  batch_ = {};
  for (auto& [program, series] : programs_) series = {};
  for (auto& [executable, series] : executables_) series = {};
}

RunId ProfilingContext::save(const std::filesystem::path& database, const RunOptions& run) const {
  const db::Process process = record::this_process();
  db::Connection db(record::database_path(database), db::OpenMode::Create);
  db::Transaction transaction(db);
  const RunId run_id = db::open_run(db, run, process.name, std::nullopt);
  db::ReportWriter writer(db, db::create_report(db, run_id, record::recording_info(process.name)));

  const auto write = [&](const std::string& name_space, const std::string& prefix, const ByType& series,
                         const TypeNames& types) {
    for (std::size_t i = 0; i < series.size(); ++i) {
      db::Record event = db::Event{.name_space = valid_utf8(name_space),
                                   .name = valid_utf8(prefix).append(types[i]),
                                   .kind = "duration",
                                   .process = process};
      for (const std::uint64_t ns : series[i].samples) {
        std::get<db::Event>(event).duration_ns = ns;
        writer.add(event);
      }
    }
  };
  write("batch", "", batch_, kBatchTypes);
  for (const auto& [program, series] : programs_) {
    write(program.executable.name, program.name + ".", series, kProgramTypes);
  }
  writer.finish();
  transaction.commit();
  return run_id;
}

}  // namespace profdb
