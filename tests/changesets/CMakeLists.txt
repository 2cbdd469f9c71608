scenedb_add_tests()
