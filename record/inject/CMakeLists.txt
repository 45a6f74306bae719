# The library that `profdb record` has NVTX load into a program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(profdb_inject MODULE ${sources})
target_link_libraries(profdb_inject PRIVATE profdb_payload)
# Threads hold pointers to its code, so it is never unloaded; and it shows the program only its entry points.
# GCC drops its default --as-needed under a sanitizer.
target_link_options(profdb_inject PRIVATE
  LINKER:--as-needed LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The program may have loaded an older libstdc++, as conda's Python does, so nothing here needs a shared C++ library.
foreach(target profdb_inject profdb_payload profdb_base)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY)
endforeach()
if(NOT PROFDB_SANITIZE)
  target_link_options(profdb_inject PRIVATE ${PROFDB_OWN_CXX_RUNTIME})
endif()
