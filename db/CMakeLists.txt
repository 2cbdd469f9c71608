scenedb_add_sources(changesets components core entities follow history hooks indexes maths salvage saves scene schema space)
add_subdirectory(formats)
