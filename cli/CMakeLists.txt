file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(profdb ${sources})
target_link_libraries(profdb PRIVATE profdb_library)
add_dependencies(profdb profdb_inject)
