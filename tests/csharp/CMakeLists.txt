# Mono loads the shared library, which a sanitizer's runtime would have to precede.
if(NOT SCENEDB_CSHARP OR SCENEDB_SANITIZE)
  return()
endif()
find_program(MONO mono REQUIRED)
set(output ${PROJECT_BINARY_DIR}/csharp)

file(GLOB sources CONFIGURE_DEPENDS *.cs)
scenedb_add_assembly(Tests.exe ${sources})
scenedb_add_assembly(Dungeon.exe ${PROJECT_SOURCE_DIR}/examples/csharp/Dungeon.cs)

set(in_scratch sh ${PROJECT_SOURCE_DIR}/tests/examples/in_scratch.sh)
add_test(NAME csharp COMMAND ${in_scratch} ${MONO} ${output}/Tests.exe
  all ${PROJECT_SOURCE_DIR}/tests/frozen/0.2)
add_test(NAME csharp_example COMMAND ${in_scratch} ${MONO} ${output}/Dungeon.exe)
set(tests csharp csharp_example)
foreach(script declarations ahead_of_time engine exit manual together)
  add_test(NAME csharp_${script} COMMAND ${in_scratch} sh ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  list(APPEND tests csharp_${script})
endforeach()
set_tests_properties(${tests} PROPERTIES TIMEOUT 60 SKIP_RETURN_CODE 77
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR};PYTHON=${Python3_EXECUTABLE};XDG_CACHE_HOME=${output}/cache")
