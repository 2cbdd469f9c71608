# Each examples/NAME.c, and each folder of C files in examples/, is a program that sees only the
# public headers. It runs as the test example_NAME, with no arguments, in an empty folder.
# A program that needs more has a script NAME.sh here, which runs in its place with the folder of
# all example programs as $1. A script that exits with 77 is reported as skipped.
file(GLOB entries CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*)
foreach(entry ${entries})
  get_filename_component(name ${entry} NAME_WE)
  file(GLOB sources CONFIGURE_DEPENDS ${entry} ${entry}/*.c)
  list(FILTER sources INCLUDE REGEX "\\.c$")
  if(NOT sources OR (name STREQUAL "cloud" AND NOT (SCENEDB_PACKED AND SCENEDB_SEALED)))
    continue()
  endif()
  add_executable(example_${name} ${sources})
  target_link_libraries(example_${name} PRIVATE scenedb_static m)

  scenedb_runnable(command example_${name})
  set(folder ${CMAKE_CURRENT_BINARY_DIR})
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    get_filename_component(folder ${command} DIRECTORY)
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
    set(command sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${folder})
  endif()
  add_test(NAME example_${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/in_scratch.sh ${command})
  set_tests_properties(example_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()
