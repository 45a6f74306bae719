profdb_layer(analysis)

# dtl 1.20 has a setter that is declared const, which Clang 19 and GCC 15 refuse. This copy drops the const.
file(GLOB dtl_headers RELATIVE ${dtl_INCLUDE_DIR} ${dtl_INCLUDE_DIR}/dtl/*.hpp)
foreach(header ${dtl_headers})
  file(READ ${dtl_INCLUDE_DIR}/${header} text)
  string(REPLACE "void enableTrivial () const" "void enableTrivial ()" text "${text}")
  file(CONFIGURE OUTPUT include/${header} CONTENT "@text@" @ONLY)
endforeach()

target_include_directories(profdb_analysis SYSTEM BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(profdb_analysis PUBLIC profdb_rules PRIVATE PkgConfig::re2)
