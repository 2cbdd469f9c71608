set(ONLY_ON_FILES follow_docs follow_sharing follow_stress)
scenedb_add_tests()
target_link_options(follow_cost PRIVATE LINKER:--wrap=sdb_view_get)
