if(NOT SCENEDB_SHELL)
  return()
endif()
if(WIN32)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME shell_windows COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/windows)
  set_tests_properties(shell_windows PROPERTIES ENVIRONMENT SCENEDB=${SHELL_PROGRAM} TIMEOUT 600)
else()
  scenedb_add_tests(util)
  add_dependencies(shell_support scenedb)
  target_compile_definitions(shell_support PUBLIC PROGRAM="${SHELL_PROGRAM}"
    HAS_FORMATS=$<BOOL:${SCENEDB_FORMATS}> HAS_SQL=$<BOOL:${SCENEDB_SQL}>)
endif()

if(SCENEDB_FORMATS AND SCENEDB_PACKED)
  add_test(NAME shell_demo COMMAND ${PROJECT_SOURCE_DIR}/examples/demo.sh ${SHELL_PROGRAM})
  set_tests_properties(shell_demo PROPERTIES TIMEOUT 120
    PASS_REGULAR_EXPRESSION "undid revision.*\nmerged\n.*\nok\n.*To go on")
endif()
