find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT SCENEDB_SHELL OR NOT SCENEDB_FORMATS)
  return()
endif()
set(checks nested changesets indexes)
if(SCENEDB_PACKED AND SCENEDB_SEALED)
  list(APPEND checks packed)
endif()
foreach(check ${checks})
  add_test(NAME reader_${check} COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/check_${check}.py ${SHELL_PROGRAM})
  set_tests_properties(reader_${check} PROPERTIES TIMEOUT 120
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/frozen)
endforeach()
