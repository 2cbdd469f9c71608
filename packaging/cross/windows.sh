# `./dev windows [CTEST-ARGUMENT...]`: builds for x86-64 Windows, and runs the tests under Wine.

WINDOWS_PYTHON=$DEPENDENCIES/windows-python

need_windows_python() {
    [ ! -e "$WINDOWS_PYTHON/Lib/site-packages/pytest" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, which then gets a Python for Windows." >&2
        exit 1
    fi
    echo "Installing: Python for Windows, in $WINDOWS_PYTHON" >&2
    rm -rf "$WINDOWS_PYTHON"
    micromamba create -q -y -p "$WINDOWS_PYTHON" --platform win-64 -c conda-forge python=3.11 pytest >&2
    # It puts the packages that suit every system where Linux would look for them.
    cp -r "$WINDOWS_PYTHON"/lib/python3.11/site-packages "$WINDOWS_PYTHON/Lib"
    rm -r "${WINDOWS_PYTHON:?}/lib"
}

build_windows() {
    own_dependencies windows
    need python3-pytest sqlite3
    need_windows_python
    configure build-windows "${CROSS_OPTIONS[@]}" "${PLATFORM_OPTIONS[@]}" -DSCENEDB_TESTS=ON \
        -DSCENEDB_SHELL=ON -DSCENEDB_PYTHON=ON -DSCENEDB_WINDOWS_PYTHON="$WINDOWS_PYTHON" \
        -DPython3_EXECUTABLE="$(command -v "$PYTHON")"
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
