#pragma once

#include <algorithm>

#include "ingest/format.h"
#include "profdb/error.h"

/// Opens a file as one format, whatever it holds. The formats that are fuzzed so need only its path.
inline auto open_as(std::string_view format, const std::filesystem::path& path, bool partial) {
  using profdb::ingest::Format;
  return std::ranges::find(profdb::ingest::all_formats(), format, &Format::name)
      ->open({.path = path}, {.partial = partial});
}

/// Makes both passes with the reader that `open` returns, and drops its records. A refusal is no fault.
template <class Open>
void read_all(const Open& open) {
  struct Discard : profdb::ingest::RecordSink {
    void add(profdb::db::Record /*record*/, double /*progress*/) override {}
  } sink;
  try {
    const auto reader = open();
    reader->scan();
    reader->read(sink);
  } catch (const profdb::Error&) {
    return;
  }
}
