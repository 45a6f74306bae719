profdb_layer(schema)
profdb_embed(profdb_schema migration_files migrations/*/*.sql)
profdb_embed(profdb_schema view_files views/*.sql)
target_link_libraries(profdb_schema PUBLIC profdb_base)
