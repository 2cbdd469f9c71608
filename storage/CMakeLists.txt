scenedb_add_sources(lmdb pages platform records structures support)
scenedb_use(scenedb_objects liblmdb-dev lmdb.h lmdb)
scenedb_use(scenedb_objects libxxhash-dev xxhash.h)
find_package(Threads REQUIRED)
target_link_libraries(scenedb_objects PRIVATE Threads::Threads m)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(support/hash_wide.c TARGET_DIRECTORY scenedb_objects
    PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
