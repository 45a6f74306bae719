# The package appears in python/profdb of the build folder: the extension module, and links to the sources.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/profdb)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE profdb_library)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

# The types of the results. scripts/check-web checks the page against the second file.
add_executable(profdb_result_types result_types.cpp)
target_link_libraries(profdb_result_types PRIVATE profdb_library)
set_target_properties(profdb_result_types PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(types ${package}/_results.py ${CMAKE_CURRENT_BINARY_DIR}/results.ts)
add_custom_command(OUTPUT ${types} COMMAND profdb_result_types ${types} DEPENDS profdb_result_types VERBATIM)
add_custom_target(result_types ALL DEPENDS ${types})

file(GLOB_RECURSE stale ${package}/*.py ${package}/*.pyi)
list(REMOVE_ITEM stale ${types})
if(stale)
  file(REMOVE ${stale})
endif()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/profdb
  profdb/*.py profdb/*.pyi profdb/py.typed)
foreach(file ${files})
  get_filename_component(folder ${package}/${file} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/profdb/${file} ${package}/${file} SYMBOLIC COPY_ON_ERROR)
endforeach()
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)  # for `python -m profdb`
