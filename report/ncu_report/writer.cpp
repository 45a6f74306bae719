#include <set>

#include "gpu/ncu_format/fields.h"
#include "report/ncu_report/encoding.h"

namespace profdb::report::ncu {
namespace {

namespace block = ncu_format::block;

constexpr std::size_t kLengthBytes = 4;

void add_process(const std::optional<db::Process>& process, Encoder& header) {
  if (!process) return;
  header.message(block::kProcess,
                 Encoder().integer(1, process->pid).bytes(2, process->host).bytes(3, process->name));
}

void write_framed(OutputFile& file, std::string_view message) {
  std::string length;
  for (std::size_t i = 0; i < kLengthBytes; ++i) length += static_cast<char>(message.size() >> (8 * i));
  file.write(length);
  file.write(message);
}

}  // namespace

void write_report(OutputFile& file, const db::ArchivedReport& report,
                  std::span<const db::ActionRef> launches) {
  const db::ActionRef& first = launches.front();
  file.write(ncu_format::kMagic);
  write_framed(file, Encoder().integer(1, ncu_format::kFormatVersion).take());
  Encoder header;
  header.bytes(block::kSessionDetails, encode_session(report, *first.store->action(first.id)));
  add_process(db::read_archived_action(first).action.process, header);
  write_framed(file, header.integer(block::kPayloadSize, 0).take());

  NameTable names;
  std::set<std::int64_t> modules;
  for (const db::ActionRef& launch : launches) {
    const db::ArchivedAction archived = db::read_archived_action(launch);
    // `kind` is an index into the block header's counts.
    const auto write_block = [&](std::size_t kind, std::string_view entry) {
      header.integer(block::kCounts.at(kind), 1).bytes(block::kStringTable, names.take_new());
      header.integer(block::kPayloadSize, kLengthBytes + entry.size());
      add_process(archived.action.process, header);
      write_framed(file, header.take());
      write_framed(file, entry);
    };
    for (const std::int64_t id : archived.module_ids) {
      if (modules.insert(id).second)
        write_block(0, encode_module(id, db::read_archived_module(launch.db(), id)));
    }
    write_block(1 + static_cast<std::size_t>(archived.action.workload),
                encode_result(*launch.store->action(launch.id), archived, names));
  }
}

}  // namespace profdb::report::ncu
