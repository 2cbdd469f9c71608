# One test plays another program that uses LMDB.
scenedb_add_tests(${SCENEDB_LIBRARY_lmdb})
target_compile_definitions(file_travel PRIVATE
  PLATFORM="${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
