profdb_layer(cubin)
target_link_libraries(profdb_cubin PUBLIC profdb_base PRIVATE PkgConfig::elf)
