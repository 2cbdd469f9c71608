# check.sh has further checks, which rebuild the library; `./dev test` and `./dev package` run them.
if(SCENEDB_SANITIZE OR NOT SCENEDB_INSTALL)
  return()
endif()
foreach(check exports headers installed subdirectory)
  add_test(NAME install_${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${PROJECT_BINARY_DIR})
endforeach()
