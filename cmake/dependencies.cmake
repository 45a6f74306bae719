# Every outside library. scripts/lib/packages.sh names the package of each, in Debian and in conda-forge.

include(cmake/linked_libraries.cmake)
include(cmake/pinned.cmake)

# profdb_headers(NAME HEADER): makes a library that is only headers available to all targets.
function(profdb_headers name header)
  if(DEFINED pin_${name})
    find_path(${name}_INCLUDE_DIR ${header})
  else()
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  endif()
  if(NOT ${name}_INCLUDE_DIR)
    profdb_unpack_pinned(${name} folder)
    set(${name}_INCLUDE_DIR ${folder}/include CACHE PATH "" FORCE)
  endif()
  include_directories(SYSTEM ${${name}_INCLUDE_DIR})
endfunction()

profdb_headers(boost_beast boost/beast/http.hpp)
profdb_headers(boost_math boost/math/distributions/students_t.hpp)
profdb_headers(cli11 CLI/CLI.hpp)
profdb_headers(dtl dtl/dtl.hpp)
profdb_headers(nlohmann_json nlohmann/json.hpp)
profdb_headers(protozero protozero/pbf_reader.hpp)
profdb_headers(rapidjson rapidjson/reader.h)
profdb_headers(tomlplusplus toml++/toml.h)

find_library(CSV_LIBRARY csv)
if(NOT CSV_LIBRARY)
  profdb_unpack_pinned(libcsv folder)
  profdb_pinned_library(libcsv ${folder} ${folder}/libcsv.c)
  set(CSV_LIBRARY profdb_pinned_libcsv)
endif()

set(folder /usr)
if(PROFDB_PORTABLE OR NOT EXISTS ${folder}/share/javascript/chart.js/chart.min.js)
  profdb_unpack_pinned(chart_js folder)
endif()
set(CHART_JS ${folder}/share/javascript/chart.js/chart.min.js)
find_file(CHART_JS_LICENCE copyright PATHS ${folder}/share/doc/libjs-chart.js NO_DEFAULT_PATH)

# A shared C++ library would use whichever libstdc++ the process has loaded, and conda's or the system's may be too
# old. So a portable build has all its C++ code, libstdc++ too, inside each of its files.
if(PROFDB_PORTABLE)
  profdb_unpack_pinned(re2 folder)
  profdb_make_re2_tables(${folder}/re2)
  profdb_pinned_library(re2 ${folder} ${folder}/re2/*.cc ${folder}/util/rune.cc ${folder}/util/strutil.cc)
  add_library(PkgConfig::re2 ALIAS profdb_pinned_re2)

  profdb_unpack_pinned(sqlitecpp folder)
  profdb_pinned_library(sqlitecpp ${folder}/include ${folder}/src/*.cpp)
  target_link_libraries(profdb_pinned_sqlitecpp PUBLIC SQLite3::SQLite3)
  add_library(SQLiteCpp ALIAS profdb_pinned_sqlitecpp)

  add_compile_definitions(FMT_HEADER_ONLY)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options(${PROFDB_OWN_CXX_RUNTIME} LINKER:--gc-sections)
endif()
