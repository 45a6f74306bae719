# Each NAME_fuzzer.cpp becomes a libFuzzer program of that name. scripts/fuzz builds and runs them.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
add_custom_target(fuzzers)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE profdb_library)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()

# The fuzzers spend most of their time in the readers.
target_compile_options(profdb_ingest PRIVATE -O1 -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignored.txt)
target_compile_definitions(profdb_ingest PRIVATE PROFDB_FUZZING)
