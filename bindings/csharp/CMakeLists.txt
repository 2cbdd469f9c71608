# Builds with Mono's compiler. SceneDb.csproj builds the same sources with the .NET SDK.
find_program(MCS mcs REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Compiles a .dll or an .exe into csharp/ of the build folder. An .exe uses the library.
function(scenedb_add_assembly name)
  set(output ${PROJECT_BINARY_DIR}/csharp)
  set(options -target:library)
  set(library "")
  if(name MATCHES "\\.exe$")
    set(library csharp_SceneDb.dll ${output}/SceneDb.dll)
    set(options -r:${output}/SceneDb.dll)
  endif()
  file(MAKE_DIRECTORY ${output})
  add_custom_command(OUTPUT ${output}/${name} DEPENDS ${ARGN} ${library} VERBATIM
    COMMAND ${MCS} -langversion:7.2 -unsafe -optimize -warn:4 -warnaserror -r:System.Numerics
      ${options} -out:${output}/${name} ${ARGN})
  add_custom_target(csharp_${name} ALL DEPENDS ${output}/${name})
endfunction()

set(declarations ${PROJECT_BINARY_DIR}/csharp/Declarations.g.cs)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*/include/scenedb/*.h)
add_custom_command(OUTPUT ${declarations} DEPENDS generate.py ${headers} VERBATIM
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${declarations})

file(GLOB sources CONFIGURE_DEPENDS *.cs Native/*.cs Storing/*.cs)
scenedb_add_assembly(SceneDb.dll ${sources} ${declarations})
