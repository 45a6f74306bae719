# profdb::profdb: the public headers, and every layer below the command line.
add_library(profdb_library INTERFACE)
set_target_properties(profdb_library PROPERTIES EXPORT_NAME profdb)
target_include_directories(profdb_library INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(profdb_library INTERFACE cxx_std_20)

# profdb_compile_apart(FILE...): keeps files out of the unity build, such as those with a `using namespace`.
function(profdb_compile_apart)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# profdb_layer(NAME [FOLDER...]): the static library profdb_NAME, from every .cpp file below the folders, by
# default the current one.
function(profdb_layer name)
  set(patterns *.cpp)
  if(ARGN)
    list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(profdb_${name} STATIC ${sources})
  target_link_libraries(profdb_library INTERFACE profdb_${name})
  target_include_directories(profdb_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# profdb_embed(TARGET FUNCTION GLOB... [GENERATED FILE...]): compiles the files into TARGET, sorted by path, as
#   std::span<const profdb::EmbeddedFile> profdb::FUNCTION();
function(profdb_embed target function)
  cmake_parse_arguments(embed "" "" GENERATED ${ARGN})
  file(GLOB files CONFIGURE_DEPENDS ${embed_UNPARSED_ARGUMENTS})
  list(APPEND files ${embed_GENERATED})
  list(SORT files)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}
            "-DFILES=${files}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
