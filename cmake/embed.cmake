# Script behind profdb_embed(): writes FILES into OUTPUT as raw string literals.

set(entries "")
foreach(file ${FILES})
  file(READ ${file} text)
  file(RELATIVE_PATH path ${ROOT} ${file})
  string(APPEND entries "      {\"${path}\", R\"profdb_embed(${text})profdb_embed\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"base/embedded_file.h\"
namespace profdb {
std::span<const EmbeddedFile> ${FUNCTION}() {
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
}  // namespace profdb
")
