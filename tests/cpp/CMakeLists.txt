# C++ is slow to compile, so each configuration does a part of the work: the sanitizers get the tests
# with exceptions, the plain build gets them without and all the rest, and the smallest gets nothing.
if(NOT SCENEDB_PACKED OR NOT SCENEDB_SEALED OR NOT SCENEDB_FORMATS)
  return()
endif()
add_compile_options(-O0)

add_executable(cpp_binding main.cpp)
target_link_libraries(cpp_binding PRIVATE test_support)
add_test(NAME cpp_binding COMMAND cpp_binding)
find_path(SCENEDB_INCLUDE_entt entt/entity/registry.hpp HINTS ${PROJECT_SOURCE_DIR}/build-entt/include)
target_compile_definitions(cpp_binding PRIVATE WITH_ENTT=$<BOOL:${SCENEDB_INCLUDE_entt}>)
if(SCENEDB_INCLUDE_entt)
  target_include_directories(cpp_binding SYSTEM PRIVATE ${SCENEDB_INCLUDE_entt})
else()
  message(STATUS "scenedb/entt.hpp is not tested: that needs EnTT, which ./dev test gets")
endif()
if(SCENEDB_SANITIZE)
  target_compile_options(cpp_binding PRIVATE -g1)
  return()
endif()
target_compile_options(cpp_binding PRIVATE -fno-exceptions -fno-rtti)

set(in_scratch sh ${PROJECT_SOURCE_DIR}/tests/examples/in_scratch.sh)
foreach(example first wolves)
  add_executable(cpp_${example} ${PROJECT_SOURCE_DIR}/examples/cpp/${example}.cpp)
  target_link_libraries(cpp_${example} PRIVATE scenedb_static)
endforeach()
add_test(NAME cpp_examples COMMAND ${in_scratch} sh ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh
  ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

set(compilers g++ clang++ x86_64-w64-mingw32-g++-win32)
set(names gcc clang mingw)
foreach(name compiler IN ZIP_LISTS names compilers)
  add_test(NAME cpp_${name} COMMAND ${in_scratch} sh ${CMAKE_CURRENT_SOURCE_DIR}/compiler.sh
    ${PROJECT_SOURCE_DIR} "$<$<BOOL:${SCENEDB_INCLUDE_entt}>:${SCENEDB_INCLUDE_entt}>" ${compiler})
  set_tests_properties(cpp_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
