# `./dev macos`: compiles and links the library for macOS on Arm, with zig. Nothing can run it here.

need_zig() {
    PATH=$PATH:$PWD/build-zig/bin
    command -v zig >/dev/null || from_conda build-zig "This needs zig 0.15 on PATH." zig=0.15
}

run_macos() {
    need cmake ninja-build re2c gcc libc6-dev
    need_zig
    local tool tools=$PWD/build-macos/tools
    mkdir -p "$tools"
    for tool in "cc -target aarch64-macos" ar ranlib; do
        printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$(command -v zig)" "$tool" >"$tools/${tool%% *}"
        chmod +x "$tools/${tool%% *}"
    done
    local options=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64
        -DCMAKE_C_FLAGS_{DEBUG,RELEASE}="-O0 -g0 -fno-sanitize=undefined"
        -DCMAKE_C_COMPILER="$tools/cc" -DCMAKE_AR="$tools/ar" -DCMAKE_RANLIB="$tools/ranlib"
        -DCMAKE_INSTALL_NAME_TOOL=true -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY)
    build_dependencies macos "${options[@]}"
    configure build-macos "${CROSS_OPTIONS[@]}" "${PLATFORM_OPTIONS[@]}" -DSCENEDB_TESTS=OFF \
        -DSCENEDB_SHELL=OFF
    # The linker refuses a library that leaves any symbol undefined.
    build build-macos -j "$JOBS"
    ls build-macos/libscenedb.*
}
