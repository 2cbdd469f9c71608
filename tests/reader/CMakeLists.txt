find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND AND SCENEDB_SHELL AND SCENEDB_FORMATS)
  add_test(NAME reader_nested COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/check_nested.py $<TARGET_FILE:scenedb>)
  set_tests_properties(reader_nested PROPERTIES TIMEOUT 120
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/frozen)
endif()
