# These programs replace the allocator, as ThreadSanitizer and libFuzzer do themselves.
if(SCENEDB_SANITIZE MATCHES "thread|fuzzer")
  return()
endif()
scenedb_add_tests(${CMAKE_DL_LIBS})
