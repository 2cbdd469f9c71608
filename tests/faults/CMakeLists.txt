# These programs replace the allocator, as ThreadSanitizer and libFuzzer do themselves.
if(SCENEDB_SANITIZE MATCHES "thread|fuzzer")
  return()
endif()
scenedb_add_tests(${CMAKE_DL_LIBS})
target_compile_definitions(faults_support PRIVATE WITH_FORMATS=$<BOOL:${SCENEDB_FORMATS}>
  WITH_SQL=$<BOOL:${SCENEDB_SQL}>)
