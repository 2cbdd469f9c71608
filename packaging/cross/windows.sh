# `./dev windows [CTEST-ARGUMENT...]`: builds for x86-64 Windows, and runs the tests under Wine.

build_windows() {
    own_dependencies windows
    configure build-windows "${CROSS_OPTIONS[@]}" "${PLATFORM_OPTIONS[@]}" -DSCENEDB_TESTS=ON \
        -DSCENEDB_SHELL=OFF
    build build-windows -j "$JOBS"
}

# Wine's own services are started first, or each would keep some test's output open.
start_wine() {
    need wine wine64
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
