file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC _GNU_SOURCE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
  WITH_FORMATS=$<BOOL:${SCENEDB_FORMATS}> WITH_SQL=$<BOOL:${SCENEDB_SQL}>
  WITH_PACKED=$<BOOL:${SCENEDB_PACKED}> WITH_SEALED=$<AND:$<BOOL:${SCENEDB_PACKED}>,$<BOOL:${SCENEDB_SEALED}>>
  WITH_UNICODE=$<BOOL:${SCENEDB_UNICODE}>)
scenedb_use(test_support libcmocka-dev cmocka.h cmocka)
target_include_directories(test_support SYSTEM PUBLIC ${SCENEDB_INCLUDE_cmocka_h}
  ${SCENEDB_INCLUDE_lmdb_h} ${SCENEDB_INCLUDE_xxhash_h})
target_link_libraries(test_support PUBLIC scenedb_static m)
include(platforms.cmake)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING AND NOT WIN32)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
else()
  list(APPEND left_out cpp languages)
endif()

# Makes a test program of each test_*.c in the calling folder, linked with its other C files and
# with the libraries named. A program that exits with 77 is reported as skipped. Some areas
# run again on databases in memory, except for the programs that they list in ONLY_ON_FILES.
function(scenedb_add_tests)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB shared CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM shared ${programs} "")
  set(libraries test_support ${ARGN})
  if(shared)
    add_library(${area}_support STATIC EXCLUDE_FROM_ALL ${shared})
    target_link_libraries(${area}_support PUBLIC ${libraries})
    set(libraries ${area}_support)
  endif()
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    string(REGEX REPLACE "^test" ${area} name ${name})
    add_executable(${name} ${program})
    target_link_libraries(${name} PRIVATE ${libraries})
    if(name IN_LIST left_out)
      set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
      continue()
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
    if(area MATCHES "^(model|query|follow|batch|sql)$" AND NOT name IN_LIST ONLY_ON_FILES)
      add_test(NAME ${name}_in_memory COMMAND ${name})
      set_tests_properties(${name}_in_memory PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
        ENVIRONMENT SCENEDB_IN_MEMORY=1)
    endif()
    # The frozen tests skip what the library calls unsupported. Only the build may decide that.
    if(area STREQUAL "frozen" AND SCENEDB_FORMATS)
      set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED")
    endif()
  endforeach()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
  get_filename_component(folder ${area} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  if(NOT name IN_LIST left_out)
    add_subdirectory(${folder})
  endif()
endforeach()
