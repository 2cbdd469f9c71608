# Builds the dependencies as static libraries that a shared one can take in. SOURCES holds Debian's
# sources of them. Each is installed with its licence and, under the names that packaging/helpers.cmake
# looks for, a CMake package.
cmake_minimum_required(VERSION 3.18)
project(dependencies LANGUAGES C)
include(../../helpers.cmake)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_options(-w)

function(licence name file)
  install(FILES ${SOURCES}/${file} DESTINATION licences RENAME ${name}.txt)
endfunction()

# dependency(NAME FOLDER FILES globs... HEADERS files... [INCLUDES folders...] [DEFINES macros...]
#            [STATIC the macro that tells its header so])
function(dependency name folder)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "STATIC" "FILES;HEADERS;INCLUDES;DEFINES")
  foreach(paths its_FILES its_HEADERS its_INCLUDES)
    list(TRANSFORM ${paths} PREPEND ${SOURCES}/${folder}/)
  endforeach()
  file(GLOB files ${its_FILES})
  add_library(${name} STATIC ${files})
  target_include_directories(${name} PRIVATE ${its_INCLUDES} ${PROJECT_BINARY_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${its_DEFINES} PUBLIC ${its_STATIC})
  install(TARGETS ${name} EXPORT ${name} DESTINATION lib INCLUDES DESTINATION include)
  install(FILES ${its_HEADERS} DESTINATION include)
  if(SCENEDB_PACKAGE_${name})
    list(POP_FRONT SCENEDB_PACKAGE_${name} package target)
    set_target_properties(${name} PROPERTIES EXPORT_NAME ${target})
    install(EXPORT ${name} FILE ${package}Config.cmake DESTINATION lib/cmake/${package})
  endif()
endfunction()

dependency(lmdb lmdb/libraries/liblmdb FILES mdb.c midl.c HEADERS lmdb.h)
licence(lmdb lmdb/debian/copyright)
install(FILES ${SOURCES}/xxhash/xxhash.h DESTINATION include)
licence(xxhash xxhash/LICENSE)
dependency(zstd libzstd/lib FILES common/*.c compress/*.c decompress/*.c
  HEADERS zstd.h zstd_errors.h DEFINES ZSTD_DISABLE_ASM)
licence(zstd libzstd/LICENSE)
dependency(utf8proc utf8proc FILES utf8proc.c HEADERS utf8proc.h STATIC UTF8PROC_STATIC)
licence(utf8proc utf8proc/LICENSE.md)
dependency(sqlite3 sqlite3 FILES sqlite3.c HEADERS sqlite3.h
  DEFINES SQLITE_ENABLE_MATH_FUNCTIONS SQLITE_OMIT_LOAD_EXTENSION HAVE_USLEEP)
licence(sqlite sqlite3/LICENSE.md)
dependency(yaml libyaml FILES src/*.c HEADERS include/yaml.h INCLUDES include
  STATIC YAML_DECLARE_STATIC DEFINES YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=0
    YAML_VERSION_STRING="0.2")
licence(libyaml libyaml/License)

file(GLOB yajl_headers ${SOURCES}/yajl/src/api/*.h)
file(COPY ${yajl_headers} DESTINATION include/yajl)
dependency(yajl yajl/src
  FILES yajl.c yajl_alloc.c yajl_buf.c yajl_encode.c yajl_gen.c yajl_lex.c yajl_parser.c)
licence(yajl yajl/COPYING)

dependency(civetweb civetweb FILES src/civetweb.c HEADERS include/civetweb.h INCLUDES include
  DEFINES NO_SSL NO_CGI NO_FILES)
licence(civetweb civetweb/LICENSE.md)

set(sodium libsodium/src/libsodium)
file(GLOB sodium_headers ${SOURCES}/${sodium}/include/sodium/*.h)
file(COPY ${sodium_headers} ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION include/sodium)
dependency(sodium ${sodium} FILES */*.c */*/*.c */*/*/*.c HEADERS include/sodium.h
  INCLUDES include/sodium STATIC SODIUM_STATIC
  DEFINES CONFIGURED NATIVE_LITTLE_ENDIAN HAVE_TI_MODE $<$<NOT:$<BOOL:${WIN32}>>:HAVE_PTHREAD>)
target_include_directories(sodium PRIVATE ${PROJECT_BINARY_DIR}/include/sodium)
licence(libsodium libsodium/LICENSE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)

if(WIN32)
  dependency(cmocka cmocka FILES src/cmocka.c HEADERS include/cmocka.h INCLUDES include
    DEFINES HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_IO_H HAVE_STRINGS_H HAVE_GCC_THREAD_LOCAL_STORAGE
      HAVE_SNPRINTF HAVE_VSNPRINTF)
endif()
