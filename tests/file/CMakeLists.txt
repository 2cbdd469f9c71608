# One test plays another program that uses LMDB.
scenedb_add_tests(${SCENEDB_LIBRARY_lmdb})
