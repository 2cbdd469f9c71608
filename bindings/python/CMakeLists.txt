find_package(Python3 3.9 COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  message(FATAL_ERROR "scenedb needs Python 3.9 or later with Python.h "
    "(on Debian, the package python3-dev)")
endif()

# The build folder's python/ can stand in PYTHONPATH: it has the extension and links to the rest.
set(package ${PROJECT_BINARY_DIR}/python/scenedb)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS scenedb/*.py scenedb/*.pyi scenedb/py.typed)
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python3_add_library(scenedb_python MODULE ${sources})
target_compile_definitions(scenedb_python PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
target_link_libraries(scenedb_python PRIVATE scenedb_static)
if(NOT APPLE)
  target_link_options(scenedb_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(scenedb_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})
