# Fits test_support to the platform, and lists in `left_out` the test programs and whole areas that
# cannot apply to it. docs/compatibility.md gives the reasons.
set(left_out "")
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND left_out bench)
endif()
# LMDB's mutex survives a killed writer only where the system hands it on. qemu does not.
set(robust ON)
if(APPLE OR CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu)
  set(robust OFF)
  list(APPEND left_out faults_kill follow_stress)
endif()
target_compile_definitions(test_support PUBLIC HAS_ROBUST_MUTEX=$<BOOL:${robust}>
  HAS_FUTEX=$<AND:$<PLATFORM_ID:Linux>,$<NOT:$<BOOL:${SCENEDB_PLAIN_POSIX}>>>)
if(APPLE)
  list(APPEND left_out examples faults file_descriptors file_stopped)
endif()
if(NOT WIN32)
  target_sources(test_support PRIVATE support/posix/child.c)
  return()
endif()

list(APPEND left_out examples faults fuzz file_stopped file_descriptors formats_real_scenes
  model_docs number_text sql_forks
  sql_interruptions sql_rebuilding)
target_sources(test_support PRIVATE support/windows/child.c support/windows/posix.c)
foreach(header dlfcn.h poll.h spawn.h sys/resource.h sys/wait.h)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/posix/${header} CONTENT "")
endforeach()
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/posix)
target_compile_definitions(test_support PUBLIC _FILE_OFFSET_BITS=64)
target_compile_options(test_support PUBLIC -Wno-format -Wno-format-nonliteral -Wno-format-security
  "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/support/windows/posix.h")
target_link_libraries(test_support PUBLIC pthread)

add_executable(faults_kill faults/test_kill.c faults/operations.c faults/readings.c
  support/windows/no_interception.c)
target_link_libraries(faults_kill PRIVATE test_support)
add_test(NAME faults_kill COMMAND faults_kill)
