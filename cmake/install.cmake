# What `cmake --install` and a wheel contain. The program finds the rest relative to itself, so the folders are
# fixed rather than those of GNUInstallDirs.
#
#   installed tree                     wheel
#   bin/profdb                         profdb/bin/profdb
#   lib/profdb/libprofdb_inject.so     profdb/lib/profdb/libprofdb_inject.so
#   lib/profdb/python/profdb/          profdb/
#   include/, lib/profdb/*.a, lib/cmake/profdb/

install(TARGETS profdb RUNTIME DESTINATION bin)
install(TARGETS profdb_inject LIBRARY DESTINATION lib/profdb)

if(TARGET _core)
  if(SKBUILD)
    set(package .)
  else()
    set(package lib/profdb/python/profdb)
    # For `python -m profdb`.
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/installed_links)
    file(CREATE_LINK ../../../../bin ${PROJECT_BINARY_DIR}/installed_links/bin SYMBOLIC)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/installed_links/ DESTINATION ${package})
  endif()
  install(TARGETS _core LIBRARY DESTINATION ${package})
  install(FILES ${PROJECT_BINARY_DIR}/python/profdb/_results.py DESTINATION ${package})
  install(DIRECTORY python/profdb/ DESTINATION ${package} PATTERN __pycache__ EXCLUDE)
endif()

if(NOT SKBUILD)
  get_target_property(layers profdb_library INTERFACE_LINK_LIBRARIES)
  list(FILTER layers INCLUDE REGEX ^profdb_)
  install(TARGETS profdb_library ${layers} EXPORT profdb_targets ARCHIVE DESTINATION lib/profdb)
  install(DIRECTORY include/profdb DESTINATION include)
  install(EXPORT profdb_targets NAMESPACE profdb:: FILE profdbTargets.cmake DESTINATION lib/cmake/profdb)

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(profdbConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/profdbConfig.cmake cmake/linked_libraries.cmake ${PROJECT_BINARY_DIR}/profdbConfigVersion.cmake
    DESTINATION lib/cmake/profdb)
endif()

if(PROFDB_LICENCES)
  install(DIRECTORY ${PROFDB_LICENCES}/ DESTINATION share/profdb/licences)
endif()

# auditwheel puts the other C libraries into this folder, but takes zlib for granted.
if(PROFDB_PORTABLE AND SKBUILD)
  file(REAL_PATH ${ZLIB_LIBRARIES} zlib)
  install(FILES ${zlib} DESTINATION ${SKBUILD_PLATLIB_DIR}/profdb.libs RENAME libz.so.1)
endif()
