# Builds the dependencies for a platform that Debian has no packages for. SOURCES holds them.
cmake_minimum_required(VERSION 3.18)
project(dependencies LANGUAGES C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-w)

# dependency(NAME FOLDER FILES globs... HEADERS files... [INCLUDES folders...] [DEFINES macros...])
function(dependency name folder)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "" "FILES;HEADERS;INCLUDES;DEFINES")
  foreach(paths its_FILES its_HEADERS its_INCLUDES)
    list(TRANSFORM ${paths} PREPEND ${SOURCES}/${folder}/)
  endforeach()
  file(GLOB files ${its_FILES})
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PRIVATE ${its_INCLUDES} ${PROJECT_BINARY_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${its_DEFINES})
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${its_HEADERS} DESTINATION include)
endfunction()

dependency(lmdb lmdb/libraries/liblmdb FILES mdb.c midl.c HEADERS lmdb.h)
install(FILES ${SOURCES}/xxhash/xxhash.h DESTINATION include)
dependency(zstd libzstd/lib FILES common/*.c compress/*.c decompress/*.c
  HEADERS zstd.h zstd_errors.h DEFINES ZSTD_DISABLE_ASM)
dependency(utf8proc utf8proc FILES utf8proc.c HEADERS utf8proc.h DEFINES UTF8PROC_STATIC)
dependency(sqlite3 sqlite3 FILES sqlite3.c HEADERS sqlite3.h DEFINES SQLITE_ENABLE_MATH_FUNCTIONS)
dependency(yaml libyaml FILES src/*.c HEADERS include/yaml.h INCLUDES include
  DEFINES YAML_DECLARE_STATIC YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=0
    YAML_VERSION_STRING="0.2")

file(GLOB yajl_headers ${SOURCES}/yajl/src/api/*.h)
file(COPY ${yajl_headers} DESTINATION include/yajl)
dependency(yajl yajl/src
  FILES yajl.c yajl_alloc.c yajl_buf.c yajl_encode.c yajl_gen.c yajl_lex.c yajl_parser.c)

set(sodium libsodium/src/libsodium)
file(GLOB sodium_headers ${SOURCES}/${sodium}/include/sodium/*.h)
file(COPY ${sodium_headers} ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION include/sodium)
dependency(sodium ${sodium} FILES */*.c */*/*.c */*/*/*.c HEADERS include/sodium.h
  INCLUDES include/sodium DEFINES SODIUM_STATIC CONFIGURED NATIVE_LITTLE_ENDIAN HAVE_TI_MODE)
target_include_directories(sodium PRIVATE ${PROJECT_BINARY_DIR}/include/sodium)
if(NOT WIN32)
  target_compile_definitions(sodium PRIVATE HAVE_PTHREAD)
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)

dependency(cmocka cmocka FILES src/cmocka.c HEADERS include/cmocka.h INCLUDES include
  DEFINES HAVE_SIGNAL_H HAVE_INTTYPES_H $<$<BOOL:${WIN32}>:HAVE_IO_H> HAVE_STRINGS_H
    HAVE_GCC_THREAD_LOCAL_STORAGE HAVE_SNPRINTF HAVE_VSNPRINTF)
