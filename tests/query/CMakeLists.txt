scenedb_add_tests()
target_link_options(query_memory PRIVATE LINKER:--wrap=sdb_arena_alloc,--wrap=sdb_arena_copy)
target_link_options(query_crafted PRIVATE LINKER:--wrap=sdb_ids_extend)
