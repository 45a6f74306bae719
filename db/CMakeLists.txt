profdb_layer(db)
target_link_libraries(profdb_db PUBLIC profdb_sql PRIVATE SQLiteCpp PkgConfig::re2)
