# Writes OUTPUT, which defines profdb::rules::builtin_version() as a digest of the content of FILES.

set(digests "")
foreach(file ${FILES})
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 version "${digests}")

file(WRITE ${OUTPUT} "namespace profdb::rules {
const char* builtin_version() { return \"${version}\"; }
}  // namespace profdb::rules
")
