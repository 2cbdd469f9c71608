scenedb_add_sources(batch engine live parse statements values)
add_subdirectory(sql)

target_compile_definitions(scenedb_objects PRIVATE SDB_WITH_UNICODE=$<BOOL:${SCENEDB_UNICODE}>)
if(SCENEDB_UNICODE)
  scenedb_use(scenedb_objects libutf8proc-dev utf8proc.h utf8proc)
endif()
