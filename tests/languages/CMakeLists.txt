# One world, written in each language. Each program takes `save FILE` or `load FILE`.
if(SCENEDB_SANITIZE OR NOT SCENEDB_PYTHON)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_executable(languages_cpp world.cpp)
target_compile_options(languages_cpp PRIVATE -O0)
target_link_libraries(languages_cpp PRIVATE scenedb_static)
set(programs $<TARGET_FILE:languages_cpp>
  "${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/world.py")
if(SCENEDB_CSHARP)
  scenedb_add_assembly(World.exe ${CMAKE_CURRENT_SOURCE_DIR}/World.cs)
  list(APPEND programs "mono ${PROJECT_BINARY_DIR}/csharp/World.exe")
endif()
add_test(NAME languages COMMAND sh ${PROJECT_SOURCE_DIR}/tests/examples/in_scratch.sh
  sh ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${programs})
set_tests_properties(languages PROPERTIES TIMEOUT 300
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
