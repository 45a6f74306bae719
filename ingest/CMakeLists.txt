profdb_layer(ingest)
target_link_libraries(profdb_ingest PUBLIC profdb_db
  PRIVATE PkgConfig::zstd PkgConfig::re2 ${CSV_LIBRARY} ZLIB::ZLIB)
profdb_compile_apart(ncu/metrics.cpp ncu/module_index.cpp ncu/nvtx_state.cpp ncu/rule_result.cpp)

# The folders of the input formats, in the order in which they are tried. Each defines input_format() in the
# namespace of its name; see format.h.
foreach(folder ncu nsys pytorch csv gui_csv console benchmark compiled ptxas)
  string(APPEND DECLARATIONS "namespace ${folder} { Format input_format(); }\n")
  string(APPEND ENTRIES "${folder}::input_format(), ")
endforeach()
configure_file(all_formats.cpp.in all_formats.cpp @ONLY)
target_sources(profdb_ingest PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_formats.cpp)
