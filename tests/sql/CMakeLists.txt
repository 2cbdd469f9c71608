# Declared in every build, so that the linter knows how to compile it.
add_executable(sql_absent EXCLUDE_FROM_ALL absent/test_absent.c)
target_link_libraries(sql_absent PRIVATE test_support)
if(NOT SCENEDB_SQL)
  set_target_properties(sql_absent PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME sql_absent COMMAND sql_absent)
  return()
endif()

set(ONLY_ON_FILES sql_in_memory sql_rebuilding)
scenedb_add_tests(${SCENEDB_LIBRARY_sqlite3})
target_link_options(sql_support PUBLIC LINKER:--wrap=sdb_tables_build)
if(NOT SCENEDB_SHELL)
  return()
endif()

set(manual ${PROJECT_SOURCE_DIR}/docs/sql.md)
add_custom_command(OUTPUT example.c DEPENDS ${manual} VERBATIM
  COMMAND awk "/^```/ { inside = /^```c$/; next } inside { print > \"example.c\" }" ${manual})
add_executable(sql_example example.c)
target_link_libraries(sql_example PRIVATE scenedb_static)
scenedb_runnable(example sql_example)
add_test(NAME sql_manual COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh ${manual}
  ${SHELL_PROGRAM} ${example})
