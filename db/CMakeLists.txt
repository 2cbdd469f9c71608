scenedb_add_sources(components core entities follow hooks maths salvage saves scene schema space)
add_subdirectory(formats)
