# `./dev windows [CTEST-ARGUMENT...]`: builds for x86-64 Windows, and runs the tests under Wine.

build_windows() {
    need cmake ninja-build re2c gcc libc6-dev gcc-mingw-w64-x86-64-win32 wine wine64
    local toolchain=-DCMAKE_TOOLCHAIN_FILE=$PWD/packaging/cross/windows.cmake
    build_dependencies build-windows "$toolchain"
    configure build-windows "${CROSS_OPTIONS[@]}" "$toolchain" -DSCENEDB_TESTS=ON -DSCENEDB_SHELL=OFF \
        -DCMAKE_FIND_ROOT_PATH="$PWD/build-windows/prefix" -DCMAKE_PREFIX_PATH=/ \
        -DCMAKE_C_FLAGS="-DSODIUM_STATIC -DUTF8PROC_STATIC -DYAML_DECLARE_STATIC"
    build build-windows -j "$JOBS"
}

# Wine's own services are started first, or each would keep some test's output open.
start_wine() {
    export WINEPREFIX=$PWD/build-windows/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe='
    mkdir -p "$WINEPREFIX"
    wineserver --persistent=30 >/dev/null 2>&1 || true
    wine wineboot >build-windows/wine.log 2>&1
}

run_windows() {
    build_windows
    start_wine
    exchange_files
    ctest --test-dir build-windows -j "$JOBS" --output-on-failure --no-tests=error "$@"
    exchange_files
}
