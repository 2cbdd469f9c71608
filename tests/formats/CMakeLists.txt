if(SCENEDB_FORMATS)
  scenedb_add_tests()
  # Never built: it tells the linter how to compile the test of a build without formats.
  add_library(formats_absent OBJECT EXCLUDE_FROM_ALL absent/test_formats.c)
  target_link_libraries(formats_absent PRIVATE test_support)
else()
  add_subdirectory(absent)
endif()
