# `./dev windows [quick | CTEST-ARGUMENT...]`: builds for x86-64 Windows, and tests under Wine.

# Each call to the system is slow under Wine. These are the tests that depend most on the system.
QUICK_WINDOWS_TESTS='^(file_|follow_stress$|frozen_(api|save|0)|number_|python|saves_|shell_|sql_queries$)'
WINDOWS_PYTHON=$DEPENDENCIES/windows-python
WINDOWS_DOTNET=$DEPENDENCIES/windows-dotnet

# for_windows FOLDER PACKAGE...: conda-forge's Windows build, unless it is there already.
for_windows() {
    [ ! -e "$1/complete" ] || return 0
    rm -rf "$1"
    from_conda "$1" "This needs for Windows: ${*:2}." --platform win-64 "${@:2}"
    touch "$1/complete"
}

need_windows_python() {
    for_windows "$WINDOWS_PYTHON" python=3.11 pytest pip
    # micromamba puts the packages that suit every system where Linux would look for them.
    [ -d "$WINDOWS_PYTHON/lib" ] || return 0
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

# start_wine PREFIX. Wine's own services start first, or each would keep a test's output open.
start_wine() {
    need wine wine64
    scratch_in_memory
    trap 'wineserver --kill || true; rm -rf "$TMPDIR"' EXIT
    export WINEPREFIX=$1 WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mshtml,winedbg.exe,winemenubuilder.exe='
    mkdir -p "$WINEPREFIX"
    rm -f "$WINEPREFIX/wineserver"
    wineserver --persistent >/dev/null 2>&1
    WINEDLLOVERRIDES=mscoree,$WINEDLLOVERRIDES wine wineboot >"$WINEPREFIX/boot.log" 2>&1
    wine reg add 'HKCU\Environment' /f /v TEMP /d "Z:${TMPDIR//\//\\}" >/dev/null
    local profile
    for profile in "$WINEPREFIX"/drive_c/users/*/AppData/Local; do
        ln -sfn "$(mktemp -d)" "$profile/scenedb"
    done
}

# MSVC cannot run here. Clang reads the sources as plain C11 with Windows's sizes of types, and lints
# those that only Windows has, where handles are made from numbers.
check_windows_sources() {
    need clang "${LINT_PACKAGES[@]}"
    local flags=(--target=x86_64-w64-mingw32 -std=c11 -I. -I{storage,db,query}/include
        -isystem "$DEPENDENCIES/windows/include" -DSDB_PLAIN_C -DSDB_WITH_{ZSTD,SODIUM,UNICODE}=1)
    sources {storage,db,query,shell}'/*.c' ':!*/posix/*' |
        xargs -P "$JOBS" -n 16 clang "${flags[@]}" -fsyntax-only -Werror -pedantic-errors -Wgnu -Wvla \
            -Wshorten-64-to-32 -Wpointer-to-int-cast -Wint-to-pointer-cast
    sources {storage,shell}'/*/windows/*.c' | xargs -P "$JOBS" -I{} clang-tidy --quiet \
        --checks=-performance-no-int-to-ptr {} -- "${flags[@]}" 2> >(grep -v 'warnings\? generated' >&2)
}

# The examples are compiled here against the NuGet package, and run by the .NET for Windows. The
# tests cannot be: under Wine 8, any program on .NET 8 dies soon after its first exception.
test_csharp_under_wine() {
    . packaging/nuget.sh
    for_windows "$WINDOWS_DOTNET" "dotnet-runtime=$DOTNET_VERSION"
    local feed=$PWD/build-windows/feed DOTNET_RUNNER=(wine "$WINDOWS_DOTNET/dotnet/dotnet.exe")
    build build --target scenedb_shared
    make_nuget "$feed" build/libscenedb.so build-windows/libscenedb.dll "$DEPENDENCIES/windows/licences"
    run_project "$feed" examples/csharp/First.cs -- | grep '^1 has Item { Id = sword, Count = 1 }'
    run_project "$feed" examples/csharp/Dungeon.cs -- | grep '^turn 1: '
}

run_windows() {
    local chosen=("$@")
    [ "${1:-}" != quick ] || chosen=(-R "$QUICK_WINDOWS_TESTS")
    build_windows
    start_wine "$PWD/build-windows/wine"
    exchange_files
    ctest --test-dir build-windows -j "$JOBS" --output-on-failure --no-tests=error "${chosen[@]}"
    exchange_files
    [ "${1:-}" != -R ] || return 0
    test_csharp_under_wine
    check_windows_sources
}
