# Puts the whole add-on in the build folder's godot/addons/scenedb. SCENEDB_GODOT is the engine,
# which writes the header of its interface.
set(header ${CMAKE_CURRENT_BINARY_DIR}/gdextension_interface.h)
add_custom_command(OUTPUT ${header} VERBATIM
  COMMAND ${SCENEDB_GODOT} --headless --quiet --dump-gdextension-interface)

set(addon ${PROJECT_BINARY_DIR}/godot/addons/scenedb)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(scenedb_godot_native MODULE EXCLUDE_FROM_ALL ${sources} ${header})
target_include_directories(scenedb_godot_native SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scenedb_godot_native PRIVATE scenedb_static)
scenedb_use(scenedb_godot_native libxxhash-dev xxhash.h)
target_link_options(scenedb_godot_native PRIVATE $<$<CONFIG:Release>:-s>)
if(MINGW)
  target_link_options(scenedb_godot_native PRIVATE -static-libgcc)
elseif(NOT WIN32 AND NOT APPLE)
  # The engine has copies of some of the dependencies.
  target_link_options(scenedb_godot_native PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(scenedb_godot_native PROPERTIES PREFIX "" OUTPUT_NAME scenedb.${system}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_custom_target(scenedb_godot VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${addon}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/addon ${addon}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_BINARY_DIR}/bin ${addon}/bin
  DEPENDS scenedb_godot_native)
