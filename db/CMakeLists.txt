scenedb_add_sources(. follow saves)
add_subdirectory(formats)
