set(ONLY_ON_FILES model_crafted model_docs model_maths model_merging model_sanitize)
scenedb_add_tests()
