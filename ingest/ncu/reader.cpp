#include <limits>

#include "base/option_name.h"
#include "base/text.h"
#include "ingest/format.h"
#include "ingest/ncu/code_linker.h"
#include "ingest/ncu/entries.h"
#include "ingest/ncu/message.h"
#include "ingest/ncu/module_index.h"
#include "ingest/ncu/result.h"
#include "ingest/ncu/session.h"

namespace profdb::ingest::ncu {
namespace {

std::int64_t pid_of(const EntryReader& entries) { return entries.process() ? entries.process()->pid : 0; }

/// Runs `work` over `content`, and says where the content stopped being protobuf.
template <class Work>
auto reporting_damage(const Content& content, Work work) {
  try {
    return work();
  } catch (const protozero::exception&) {
    fail(ErrorKind::BadInput, "damaged: the entry that ends at byte {} cannot be decoded", content.offset());
  }
}

/// A metric's name, a function's address and the session details can all come after the results that need
/// them. So scan() collects those, and read() then decodes one result at a time.
class ReportReader final : public Reader {
 public:
  /// With the option `partial`, a report that is cut short gives its complete launches instead of an error.
  ReportReader(Input input, const IngestOptions& options)
      : path_(std::move(input.path)), partial_(options.partial) {}

  db::ReportInfo scan() override {
    Content content(path_, Content::Hashing::On);
    return reporting_damage(content, [&] { return scan(content); });
  }

  void read(RecordSink& sink) override {
    Content content(path_);
    reporting_damage(content, [&] { read(content, sink); });
  }

 private:
  db::ReportInfo scan(Content& content) {
    db::ReportInfo info;
    EntryReader entries(content);
    while (const std::optional<Entry> entry = entries.next(EntryReader::Results::LeaveEmpty)) {
      if (entry->kind == EntryKind::BlockHeader) add_block_header(entry->bytes, info);
      if (entry->kind == EntryKind::Source) modules_.add(entry->bytes, entry->offset, pid_of(entries));
      if (held_bytes_ + modules_.held_bytes() > kMostHeldBytes) {
        fail(ErrorKind::BadInput, "its names and session details pass the limit of {} MiB",
             kMostHeldBytes / kMiB);
      }
      ++entry_count_;
    }
    cut_short_ = entries.cut_short();
    if (cut_short_ && !partial_) {
      fail(ErrorKind::BadInput, "truncated inside a block, at byte {}; {} keeps its complete launches",
           content.offset(), option_name("partial"));
    }
    content.skip(std::numeric_limits<std::uint64_t>::max());
    unknown_payloads_ = entries.unknown_payloads();
    size_ = content.offset();

    summarize_session(info);
    info.machine = make_blob(machine_);
    info.digest = content.digest();
    info.bytes = size_;
    info.partial = cut_short_;
    return info;
  }

  void add_block_header(std::string_view header, db::ReportInfo& info) {
    for_each_field(header, block::kSessionDetails, [&](std::string_view details) {
      held_bytes_ += details.size();
      add_session_details(details, info);
      machine_ += describe_machine(details);
    });
    for_each_field(bytes_field(header, block::kStringTable), 1, [&](std::string_view name) {
      held_bytes_ += sizeof(std::string) + name.size();
      names_.emplace_back(name);
    });
  }

  void read(Content& content, RecordSink& sink) {
    const auto emit = [&](db::Record record) {
      sink.add(std::move(record), static_cast<double>(content.offset()) / static_cast<double>(size_));
    };
    EntryReader entries(content);
    ResultDecoder decoder(names_);
    CodeLinker linker(path_, modules_, emit);
    std::size_t launches = 0;
    // The profiler may still be appending; what it has added since the scan is not part of the digest.
    for (std::uint64_t i = 0; i < entry_count_; ++i) {
      const std::optional<Entry> entry = entries.next(EntryReader::Results::Read);
      if (!entry) fail(ErrorKind::BadInput, "it changed while it was being read; ingest it again");
      if (entry->kind == EntryKind::Source) linker.add_source(entry->bytes, pid_of(entries));
      if (entry->kind == EntryKind::Source || entry->kind == EntryKind::BlockHeader) continue;

      Result result = decoder.decode(*entry);
      if (!result.has_all_names) {
        emit(unnamed_metrics());
        continue;
      }
      linker.link(result, *entry, pid_of(entries));
      result.action.process = entries.process();
      if (result.action.properties.contains("unsupported_device")) {
        emit(db::Diagnostic{"unsupported_device",
                            "this version of Nsight Compute does not fully support the GPU"});
      }
      emit(std::move(result.action));
      ++launches;
    }

    if (cut_short_) {
      emit(db::Diagnostic{"truncated", "the file is cut short; kept " +
                                           count_of(launches, "complete launch", "complete launches")});
    } else if (launches == 0) {
      emit(db::Diagnostic{"no_launches", "the report has no launches; check the profiler's kernel filter"});
    }
    if (unknown_payloads_ > 0) {
      emit(db::Diagnostic{"unknown_results",
                          "a block holds results of a kind that profdb does not know; keep the file",
                          unknown_payloads_});
    }
  }

  db::Diagnostic unnamed_metrics() const {
    if (!partial_) {
      fail(ErrorKind::BadInput,
           "truncated or damaged: the names of some metrics never arrive; {} keeps the other launches",
           option_name("partial"));
    }
    return {"unnamed_metrics", "left out a launch, because the names of its metrics are not in the file"};
  }

  std::filesystem::path path_;
  bool partial_;

  std::vector<std::string> names_;
  std::string machine_;
  ModuleIndex modules_;
  std::uint64_t held_bytes_ = 0;
  std::uint64_t entry_count_ = 0;
  std::uint64_t size_ = 0;
  bool cut_short_ = false;
  std::int64_t unknown_payloads_ = 0;
};

/// Plain or compressed.
bool is_report(const Input& input) {
  if (input.is_pipe()) return input.starts_with("NVR");
  try {
    return Content(input.path).read(kMagic.size()) == kMagic;
  } catch (const Error&) {
    return false;
  }
}

bool has_report_extension(const Input& input) {
  const std::string extension = input.extension();
  return extension == ".ncu-rep" || extension == ".ncu-repz" || extension == ".nsight-cuprof-report";
}

}  // namespace

Format input_format() {
  return {.name = "ncu-rep",
          .traits = {.profiler = "Nsight Compute", .has_counters = true, .is_suite = true},
          .is_its_file = is_report,
          .is_meant = has_report_extension,
          .open = make_reader<ReportReader>};
}

}  // namespace profdb::ingest::ncu
