scenedb_add_tests()
target_link_options(follow_cost PRIVATE LINKER:--wrap=sdb_view_get)
target_link_options(follow_memory PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)
