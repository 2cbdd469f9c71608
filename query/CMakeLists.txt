scenedb_add_sources(batch engine live parse statements values)
add_subdirectory(sql)
