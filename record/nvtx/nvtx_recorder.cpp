#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/json.h"
#include "base/notice.h"
#include "base/text.h"
#include "base/time.h"
#include "base/utf8.h"
#include "db/store/reports.h"
#include "db/store/runs.h"
#include "db/store/writer/report_writer.h"
#include "gpu/secrets.h"
#include "profdb/record.h"
#include "record/live/recording_info.h"
#include "record/nvtx/recording.h"

namespace profdb {

namespace fs = std::filesystem;

namespace {

/// All that it takes to store a recording, apart from its events.
struct Destination {
  fs::path database;
  RunOptions run;
  db::ReportInfo info;
};

RunId open_run(db::Connection& db, const Destination& to) {
  return db::open_run(db, to.run, fs::path(to.info.path).filename().string(), to.info.unix_time);
}

RecordResult store_in(const fs::path& database, const record::Recording& recording, const Destination& to) {
  db::Connection db(database, db::OpenMode::Create);
  db::Transaction transaction(db);
  const RunId run = open_run(db, to);
  const ReportId report = db::create_report(db, run, to.info);
  const std::size_t events = recording.store(db, report, to.info.host);
  RecordResult result{report, db::run_name(db, run), events, recording.process_files().size(),
                      db::warnings_of(db, report)};
  transaction.commit();
  return result;
}

std::string database_key(const fs::path& database) {
  return digest_of(weakly_canonical(database).string()).hex();
}

std::string note_of(const Destination& to) {
  const nlohmann::json note = {{"database", database_key(to.database)},
                               {"run", {to.run.name, to.run.commit, to.run.branch, to.run.time}},
                               {"tags", to.run.tags},
                               {"digest", to.info.digest.bytes},
                               {"program", to.info.path},
                               {"command", to.info.command_line},
                               {"host", to.info.host},
                               {"time", *to.info.unix_time}};
  return json_text(note);
}

Destination destination_in(const nlohmann::json& note, const fs::path& database) {
  const nlohmann::json& run = note.at("run");
  Destination to{database,
                 {run.at(0), run.at(1), run.at(2), run.at(3), note.at("tags")},
                 record::recording_info(note.at("program"))};
  note.at("digest").get_to(to.info.digest.bytes);
  note.at("command").get_to(to.info.command_line);
  note.at("host").get_to(to.info.host);
  to.info.unix_time = note.at("time").get<std::int64_t>();
  return to;
}

/// Stores a recording that a killed recorder has left, if it is for this database. True if that is done.
bool salvage(const fs::path& database, const record::Recording& recording, std::string_view text) try {
  const nlohmann::json note = nlohmann::json::parse(text, nullptr, false);
  if (!note.is_object() || note.value("database", "") != database_key(database)) return false;
  const Destination to = destination_in(note, database);
  if (db::Connection db(database, db::OpenMode::Create);
      recording.process_files().empty() || db::find_report(db, to.info.digest.view())) {
    return true;
  }
  const RecordResult result = store_in(database, recording, to);
  notify(fmt::format("salvaged {} of an unfinished recording into run '{}'", count_of(result.events, "event"),
                     result.run));
  return true;
} catch (const std::exception& error) {
  notify(fmt::format("an unfinished recording stays in {}: {}", recording.folder().string(), error.what()));
  return false;
}

/// Throws for whatever would keep the events from being stored.
Destination prepare(const fs::path& database, const RecordOptions& options) {
  if (options.command.empty()) fail(ErrorKind::InvalidArgument, "the command to record is empty");
  record::Recording::for_each_abandoned(std::bind_front(salvage, database));
  Destination to{database, options.run, record::recording_info(valid_utf8(options.command.front()))};
  to.info.command_line = valid_utf8(gpu::mask_secrets_in_words(options.command));
  db::Connection db(database, db::OpenMode::Create);
  const db::Transaction never_committed(db);
  open_run(db, to);
  return to;
}

/// Saves a recording that the database did not take, and says where it is.
std::string rescue(record::Recording& recording, const Destination& to) {
  fs::path spare = to.database;
  spare.replace_filename(fmt::format("recording-{}-{}.sqlite", current_time(), getpid()));
  try {
    store_in(spare, recording, to);
    return fmt::format("It is in {0} instead; `profdb merge {0}` adds it", spare.string());
  } catch (const std::exception& error) {
    std::error_code ignored;
    fs::remove(spare, ignored);
    recording.keep();
    return fmt::format(
        "Nor could a new database take it: {}. The next `record` tries again; its raw files are kept in {}",
        error.what(), recording.folder().string());
  }
}

}  // namespace

struct NvtxRecorder::Impl {
  Impl(const fs::path& database, const RecordOptions& options)
      : to(prepare(database, options)), recording(options.library, note_of(to)) {}

  Destination to;
  record::Recording recording;
};

NvtxRecorder::NvtxRecorder(const fs::path& database, const RecordOptions& options)
    : impl_(std::make_unique<Impl>(record::database_path(database), options)) {}

NvtxRecorder::~NvtxRecorder() = default;

std::map<std::string, std::string> NvtxRecorder::environment() const {
  return impl_->recording.environment();
}

RecordResult NvtxRecorder::store(int exit_status) {
  auto& [to, recording] = *impl_;
  to.info.properties["exit_status"] = std::to_string(exit_status);
  try {
    return store_in(to.database, recording, to);
  } catch (const std::exception& error) {
    fail(ErrorKind::Storage, "the recording was not stored: {}. {}", error.what(), rescue(recording, to));
  }
}

}  // namespace profdb
