# Fits the tests to the platform. `left_out` lists the test programs and whole areas that cannot
# apply to it, and docs/compatibility.md gives the reasons.
set(left_out "")

# scenedb_runnable(VARIABLE TARGET): the path by which a script on this machine starts the program.
function(scenedb_runnable variable target)
  set(path $<TARGET_FILE:${target}>)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/emulated/${target}
      CONTENT "#!/bin/sh\nexec ${CMAKE_CROSSCOMPILING_EMULATOR} '${path}' \"$@\"\n"
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(path ${PROJECT_BINARY_DIR}/emulated/${target})
  endif()
  set(${variable} ${path} PARENT_SCOPE)
endfunction()
if(SCENEDB_SHELL)
  scenedb_runnable(SHELL_PROGRAM scenedb)
endif()

# The frozen list starts the shell directly, so its script gets a test from here instead.
function(add_frozen_when_emulated)
  find_package(Python3 COMPONENTS Interpreter)
  if(Python3_FOUND AND SCENEDB_SHELL AND SCENEDB_FORMATS AND SCENEDB_SQL)
    add_test(NAME frozen_script COMMAND ${Python3_EXECUTABLE} -B check_script.py ${SHELL_PROGRAM}
      script-0.1.txt WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/frozen)
  endif()
  set(SCENEDB_SHELL OFF)
  add_subdirectory(frozen)
endfunction()

# The other areas need tools that run only on Linux, or have runs of their own.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  file(GLOB left_out RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
  list(REMOVE_ITEM left_out batch changesets examples faults file follow formats frozen fuzz
    model number python query reader saves shell sql storage)
endif()

# LMDB's mutex survives a killed writer only where the system hands it on. qemu does not.
set(robust ON)
if(APPLE OR SCENEDB_PLAIN_POSIX OR CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu)
  set(robust OFF)
endif()
target_compile_definitions(test_support PUBLIC HAS_ROBUST_MUTEX=$<BOOL:${robust}>
  HAS_FUTEX=$<AND:$<PLATFORM_ID:Linux>,$<NOT:$<BOOL:${SCENEDB_PLAIN_POSIX}>>>)
if(APPLE)
  list(APPEND left_out examples faults file_descriptors file_stopped)
endif()
if(NOT WIN32)
  target_sources(test_support PRIVATE support/posix/child.c support/posix/times.c)
  add_library(page_size MODULE support/posix/page_size.c)
  target_compile_definitions(page_size PRIVATE _GNU_SOURCE)
  set_target_properties(page_size PROPERTIES C_VISIBILITY_PRESET default)
  return()
endif()

list(APPEND left_out examples faults file_descriptors file_stopped model_docs sql_forks)
target_sources(test_support PRIVATE support/windows/child.c support/windows/posix.c
  support/windows/times.c)
foreach(header dlfcn.h poll.h spawn.h sys/resource.h sys/wait.h)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/posix/${header} CONTENT "")
endforeach()
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/posix)
target_compile_definitions(test_support PUBLIC _FILE_OFFSET_BITS=64)
target_compile_options(test_support PUBLIC -Wno-format -Wno-format-nonliteral -Wno-format-security
  "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/support/windows/posix.h")
target_link_libraries(test_support PUBLIC pthread)

file(GLOB operations CONFIGURE_DEPENDS faults/*.c)
list(FILTER operations EXCLUDE REGEX "/(test_[a-z]+|intercept|recorder)\\.c$")
add_executable(faults_kill faults/test_kill.c ${operations} support/windows/no_interception.c)
target_link_libraries(faults_kill PRIVATE test_support)
add_test(NAME faults_kill COMMAND faults_kill)
