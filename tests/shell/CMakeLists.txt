if(NOT SCENEDB_SHELL)
  return()
endif()
scenedb_add_tests(util)
add_dependencies(shell_support scenedb)
target_compile_definitions(shell_support PUBLIC PROGRAM="$<TARGET_FILE:scenedb>"
  HAS_FORMATS=$<BOOL:${SCENEDB_FORMATS}> HAS_SQL=$<BOOL:${SCENEDB_SQL}>)

if(SCENEDB_FORMATS)
  add_test(NAME shell_demo COMMAND ${PROJECT_SOURCE_DIR}/examples/demo.sh $<TARGET_FILE:scenedb>)
  set_tests_properties(shell_demo PROPERTIES TIMEOUT 120
    PASS_REGULAR_EXPRESSION "destroyed /Keep/Yard/Goblin2.*\nok\n.*To explore")
endif()
