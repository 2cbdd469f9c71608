# Builds, tests and packs the Godot add-on. `./dev` sources this, and lends it its functions.
. packaging/cross/common.sh
. packaging/godot/engine.sh

# build_addon linux|windows [CMAKE OPTION...]: makes build-godot-PLATFORM/godot/addons/scenedb.
build_addon() {
    own_dependencies "$1"
    configure "build-godot-$1" "${PLATFORM_OPTIONS[@]}" -DSCENEDB_GODOT="$GODOT" -DSCENEDB_WERROR=ON \
        -DSCENEDB_TESTS=OFF -DSCENEDB_INSTALL=OFF "${@:2}"
    build "build-godot-$1" -j "$JOBS" --target scenedb_godot
}

# build_for_linux [CMAKE OPTION...]
build_for_linux() {
    need "${BUILD_PACKAGES[@]}"
    build_addon linux "$@"
    export GODOT GODOT_BUILD=$PWD/build-godot-linux
}

# install_addon PROJECT: prepares a project of ours to run.
install_addon() {
    rm -rf "$1/addons/scenedb"
    cp -r "$GODOT_BUILD/godot/addons" "$1"
    # The engine can crash as it quits an import in which it first meets an extension.
    mkdir -p "$1/.godot"
    echo res://addons/scenedb/scenedb.gdextension >"$1/.godot/extension_list.cfg"
    "$GODOT" --headless --quiet --path "$1" --import >&2
}

godot_test() {
    need python3-dev python3-pytest clang-tidy
    build_for_linux -DSCENEDB_PYTHON=ON -DPython3_EXECUTABLE="$PYTHON"
    build "$GODOT_BUILD" -j "$JOBS" --target scenedb scenedb_python
    sources 'bindings/godot/*.c' | xargs -P "$JOBS" -n 4 clang-tidy -p "$GODOT_BUILD" --quiet \
        --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-Wno-unused-command-line-argument \
        2> >(grep -v 'warnings\? generated' >&2)
    PYTHONPATH=$GODOT_BUILD/python "$PYTHON" -B -m pytest -q -p no:cacheprovider tests/godot "$@"
}

godot_bench() {
    build_for_linux
    rm -rf "$GODOT_BUILD/bench"
    cp -r tests/godot/bench "$GODOT_BUILD"
    install_addon "$GODOT_BUILD/bench"
    XDG_DATA_HOME=$GODOT_BUILD/bench/.home "$GODOT" --headless --no-header --path "$GODOT_BUILD/bench"
}

godot_play() {
    build_for_linux
    install_addon examples/godot
    "$GODOT" --path examples/godot "$@"
}

godot_package() {
    local stage=$PWD/build-godot-linux/zip platform version
    build_for_linux
    build_addon windows -DSCENEDB_SHELL=OFF
    rm -rf "$stage"
    for platform in linux windows; do cmake -E copy_directory build-godot-$platform/godot "$stage"; done
    if x86_64-w64-mingw32-objdump -p "$stage"/addons/scenedb/bin/*.dll | grep 'DLL Name: lib' ||
        objdump -p "$stage"/addons/scenedb/bin/*.so | grep NEEDED | grep -vE 'lib[cm]\.so|ld-linux'; then
        echo "The add-on needs those libraries, which a player may not have." >&2
        exit 1
    fi
    cp LICENSE "$stage/addons/scenedb"
    cp docs/godot.md docs/godot.png "$stage/addons/scenedb"
    cp -r "$DEPENDENCIES/linux/licences" "$stage/addons/scenedb"
    version=$(sed -n 's/^version="\(.*\)"/\1/p' "$stage/addons/scenedb/plugin.cfg")
    mkdir -p build/dist
    cmake -E chdir "$stage" cmake -E tar cf "$PWD/build/dist/scenedb-godot-$version.zip" --format=zip addons
}

# run_godot [test|bench|play|package] [OPTION...]. Status 77 says that there is no engine.
run_godot() {
    if ! declare -F "godot_${1:-test}" >/dev/null; then
        usage >&2
        exit 2
    fi
    if ! find_godot; then
        echo "Godot 4 could not be obtained. Put it on PATH as 'godot'." >&2
        exit 77
    fi
    "godot_${1:-test}" "${@:2}"
}
