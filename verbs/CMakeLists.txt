profdb_layer(verbs)
target_link_libraries(profdb_verbs PUBLIC profdb_gate)
