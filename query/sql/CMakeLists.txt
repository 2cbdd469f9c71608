if(SCENEDB_SQL)
  scenedb_add_sources(.)
  scenedb_use(scenedb_objects libsqlite3-dev sqlite3.h sqlite3)
  # Never built: it tells the linter how to compile the stand-ins.
  add_library(scenedb_sql_absent OBJECT EXCLUDE_FROM_ALL absent/absent.c)
  target_link_libraries(scenedb_sql_absent PRIVATE scenedb_objects)
else()
  scenedb_add_sources(absent)
endif()
