if(WIN32 AND CMAKE_CROSSCOMPILING)
  # This is the folder of a Python for Windows, whose interpreter cannot be asked.
  set(Python3_INCLUDE_DIRS ${SCENEDB_WINDOWS_PYTHON}/include)
else()
  find_package(Python3 3.9 COMPONENTS Interpreter Development.Module)
  if(NOT Python3_FOUND)
    message(FATAL_ERROR "scenedb needs Python 3.9 or later with Python.h "
      "(on Debian, the package python3-dev)")
  endif()
endif()

# The build folder's python/ can stand in PYTHONPATH: it has the extension and links to the rest.
set(package ${PROJECT_BINARY_DIR}/python/scenedb)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS scenedb/*.py scenedb/*.pyi scenedb/py.typed)
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(scenedb_python MODULE ${sources})
target_compile_definitions(scenedb_python PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
target_include_directories(scenedb_python SYSTEM PRIVATE ${Python3_INCLUDE_DIRS})
target_link_libraries(scenedb_python PRIVATE scenedb_static)
set_target_properties(scenedb_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
if(WIN32)
  # python3.dll has the stable ABI of every version.
  target_link_libraries(scenedb_python PRIVATE ${Python3_INCLUDE_DIRS}/../libs/python3.lib)
  target_link_directories(scenedb_python PRIVATE ${Python3_INCLUDE_DIRS}/../libs)
  target_compile_definitions(scenedb_python PRIVATE $<$<BOOL:${MINGW}>:MS_WIN64>)
  set_target_properties(scenedb_python PROPERTIES SUFFIX .pyd)
elseif(APPLE)
  target_link_options(scenedb_python PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  target_link_options(scenedb_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
