profdb_layer(compare)
target_include_directories(profdb_compare SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(profdb_compare PUBLIC profdb_db PRIVATE PkgConfig::re2 PkgConfig::tomlplusplus)
