# Defines scenedb::scenedb, the shared library, and scenedb::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/scenedb-targets.cmake)
