file(GLOB sources CONFIGURE_DEPENDS *.c)
find_library(SCENEDB_LIBRARY_sqlite3 sqlite3)
if(NOT SCENEDB_LIBRARY_sqlite3)
  message(STATUS "No benchmark: its baseline needs SQLite")
  return()
endif()

add_executable(bench ${sources})
target_link_libraries(bench PRIVATE scenedb_static m)
scenedb_use(bench libsqlite3-dev sqlite3.h sqlite3)
target_compile_definitions(bench PRIVATE _GNU_SOURCE
  WITH_SQL=$<BOOL:${SCENEDB_SQL}> WITH_FORMATS=$<BOOL:${SCENEDB_FORMATS}>)
if(SCENEDB_SANITIZE)
  target_compile_definitions(bench PRIVATE WITH_SANITIZERS)
endif()

add_test(NAME bench_agrees COMMAND bench --zones 2 --quick)
