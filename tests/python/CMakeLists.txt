if(NOT SCENEDB_PYTHON)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(python ${Python3_EXECUTABLE})
if(SCENEDB_WINDOWS_PYTHON)
  set(python ${CMAKE_CROSSCOMPILING_EMULATOR} ${SCENEDB_WINDOWS_PYTHON}/python.exe)
endif()
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
  SCENEDB_HAS_SQL=$<BOOL:${SCENEDB_SQL}> SCENEDB_HAS_FORMATS=$<BOOL:${SCENEDB_FORMATS}>
  SCENEDB_HAS_PACKED=$<AND:$<BOOL:${SCENEDB_PACKED}>,$<BOOL:${SCENEDB_SEALED}>>)
if(SCENEDB_SANITIZE MATCHES "address")
  # The interpreter is not built with the sanitizer, and frees little at exit.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment LD_PRELOAD=${runtime} ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc)
endif()
add_test(NAME python WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${python} -m pytest -q -rs --capture=sys -p no:cacheprovider)
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
