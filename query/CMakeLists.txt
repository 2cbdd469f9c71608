scenedb_add_sources(. batch live)
add_subdirectory(sql)
