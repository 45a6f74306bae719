#include "ingest/format.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/fail.h"
#include "ingest/other_formats.h"
#include "ingest/printed/lines.h"

namespace profdb::ingest {
namespace {

bool has_extension(const Input& input, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, input.extension()) > 0;
}

/// In a folder, notes and web pages quote the profiler's output, often of runs that are in the folder too.
bool may_be_output(const Input& input) {
  return !input.is_in_folder || has_extension(input, {".csv", ".tsv", ".txt", ".log", ".out"});
}

template <class Test, class Subject>
const Format* first_format(Test Format::* test, const Subject& subject) {
  for (const Format& format : all_formats()) {
    if (format.*test != nullptr && (format.*test)(subject)) return &format;
  }
  return nullptr;
}

const Format* format_by_lines(std::istream& text) {
  for (LineReader lines(text); const std::optional<std::string_view> line = lines.next();) {
    if (const Format* format = first_format(&Format::is_its_line, *line)) return format;
  }
  return nullptr;
}

const Format* format_by_start(const Input& input) {
  if (const Format* format = first_format(&Format::is_its_file, input)) {
    if (!input.is_pipe()) return format;
    fail(ErrorKind::BadInput, "only text other than a trace can be read from a pipe; name the file instead");
  }
  if (!may_be_output(input)) return nullptr;
  std::istringstream start(input.first_bytes());
  return format_by_lines(start);
}

const OtherFormat* other_format_in_folder(const Input& input) {
  if (input.is_sqlite()) return other_format_of_database(input.path);
  if (may_be_output(input) || has_extension(input, {".json", ".md"}))
    return other_format_of_text(input.first_bytes());
  try {
    return input.extension() == ".gz" ? other_format_of_text(first_unpacked_bytes(input.path)) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

const Format& format_of(const Input& input) {
  if (const Format* format = format_by_start(input)) return *format;
  if (!input.is_pipe() && input.is_sqlite()) refuse(other_format_of_database(input.path));
  if (!input.is_pipe() && input.starts_with("\x1f\x8b"))
    refuse(other_format_of(first_unpacked_bytes(input.path)));
  if (const Format* format = first_format(&Format::is_meant, input)) return *format;
  refuse(other_format_of(input.first_bytes()));
  if (const Format* format = format_by_lines(input.rewound())) return *format;
  // The first format of text says what is wrong with a text that is in none.
  return *std::ranges::find_if(all_formats(),
                               [](const Format& format) { return format.is_its_line != nullptr; });
}

FolderEntry examine(const std::filesystem::path& path, bool takes_compiled) {
  // macOS leaves "._NAME" beside each file that it copies to a foreign disk.
  if (path.filename().string().starts_with("._")) return {};
  const Input input{std::make_unique<std::ifstream>(path, std::ios::binary), path, true};
  const auto is_meant = [&](const Format& it) {
    return (takes_compiled || !it.traits.is_compiled) && it.is_meant != nullptr && it.is_meant(input);
  };
  if (format_by_start(input) != nullptr || std::ranges::any_of(all_formats(), is_meant)) return {true};
  const OtherFormat* other = other_format_in_folder(input);
  return {.passed_over = other != nullptr ? other->name : ""};
}

}  // namespace profdb::ingest
