# Valgrind cannot run a program that has a sanitizer.
if(NOT SCENEDB_SHELL OR NOT SCENEDB_SQL OR NOT SCENEDB_FORMATS OR SCENEDB_SANITIZE)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME growth
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/growth.py $<TARGET_FILE:scenedb>)
set_tests_properties(growth PROPERTIES TIMEOUT 600)
