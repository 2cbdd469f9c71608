# What the drivers for other platforms share. `./dev` sources them, and lends them its functions.

# private_apt FOLDER ARCHITECTURE APT-GET-ARGUMENT...: apt-get on the system's own mirror of Debian,
# with lists of its own, so that the system is left alone. Downloads go to the current folder.
private_apt() {
    local state=$1/apt architecture=$2 mirror suite
    local options=(-qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state" -o APT::Sandbox::User=root
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture")
    if [ ! -e "$state/updated" ]; then
        [ -n "$(apt-get indextargets 'Label: Debian')" ] || as_root apt-get update -qq
        read -r mirror suite < <(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' \
            'Label: Debian' | sort | sed -n 1p)
        suite=${DEBIAN_SUITE:-$suite}
        mkdir -p "$state/lists/partial"
        printf '%s %s %s main\n' deb "$mirror" "$suite" deb-src "$mirror" "$suite" >"$state/sources.list"
        apt-get "${options[@]}" update >&2
        touch "$state/updated"
    fi
    apt-get "${options[@]}" "${@:3}" >&2
}

# Several clones can share this folder.
DEPENDENCIES=${SCENEDB_DEPENDENCIES:-$PWD/build-dependencies}

# Unpacks Debian's sources of the dependencies, each as $DEPENDENCIES/sources/NAME.
fetch_sources() {
    local sources=$DEPENDENCIES/sources name
    mkdir -p "$sources"
    for name in lmdb xxhash libzstd libsodium utf8proc yajl libyaml sqlite3 civetweb cmocka; do
        [ ! -d "$sources/$name" ] || continue
        need dpkg-dev
        rm -rf "$sources/$name"-*/
        (cd "$sources" && private_apt "$sources" "$(dpkg --print-architecture)" source "$name" &&
            mv "$name"-*/ "$name")
    done
    [ ! -e "$sources/complete" ] || return 0
    need make tcl
    (cd "$sources/sqlite3" && ./configure --disable-tcl && make sqlite3.c) >"$sources/sqlite3.log" 2>&1
    touch "$sources/complete"
}

# build_dependencies PLATFORM CMAKE-OPTION...: installs static libraries in $DEPENDENCIES/PLATFORM,
# and sets PLATFORM_OPTIONS to the options given and those that find the libraries.
build_dependencies() {
    local prefix=$DEPENDENCIES/$1 recipe
    PLATFORM_OPTIONS=("${@:2}" -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_PREFIX_PATH="$prefix"
        -DSCENEDB_CARRIED="$prefix")
    recipe=$(cksum <packaging/cross/dependencies/CMakeLists.txt)
    mkdir -p "$DEPENDENCIES"
    (
        flock 9
        [ ! -e "$prefix.complete" ] || [ "$(<"$prefix.complete")" != "$recipe" ] || exit 0
        (flock 8; fetch_sources) 8>"$DEPENDENCIES/sources.lock"
        compile_dependencies "$prefix" "${@:2}"
        echo "$recipe" >"$prefix.complete"
    ) 9>"$prefix.lock"
}

compile_dependencies() {
    local prefix=$1
    rm -rf "$prefix.build"
    cmake -S packaging/cross/dependencies -B "$prefix.build" -G Ninja --log-level=WARNING \
        -DSOURCES="$DEPENDENCIES/sources" -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" \
        -DCMAKE_BUILD_TYPE=Release "${@:2}" >&2
    build "$prefix.build" -j "$JOBS" --target install
}

# own_dependencies linux|windows: gets the compiler and the static libraries. What is configured
# with PLATFORM_OPTIONS afterwards carries them, and needs only the system's C library to run.
own_dependencies() {
    need cmake ninja-build re2c gcc libc6-dev
    case $1 in
    linux) build_dependencies linux ;;
    windows)
        need gcc-mingw-w64-x86-64-win32
        build_dependencies windows -DCMAKE_TOOLCHAIN_FILE="$PWD/packaging/cross/windows.cmake"
        ;;
    *) echo "There is no such platform as '$1'. Choose linux or windows." >&2 && exit 2 ;;
    esac
}

# run_bundle linux|windows [CMAKE-OPTION...]: an optimised build that carries its dependencies, in
# build-bundle-PLATFORM. Prints the folder that it is installed in.
run_bundle() {
    local folder=build-bundle-${1:-}
    own_dependencies "${1:-}"
    configure "$folder" "${PLATFORM_OPTIONS[@]}" -DSCENEDB_TESTS=OFF -DSCENEDB_SHELL=OFF \
        -DSCENEDB_PYTHON=OFF -DCMAKE_INSTALL_MESSAGE=NEVER "${@:2}"
    build "$folder" -j "$JOBS"
    rm -rf "$folder/installed"
    cmake --install "$folder" --prefix "$PWD/$folder/installed" >&2
    echo "$PWD/$folder/installed"
}

# Wine's one server makes every sync, and all programs wait meanwhile. No test here cuts the power.
scratch_in_memory() {
    TMPDIR=$(mktemp -d -p /dev/shm)
    export TMPDIR
    trap 'rm -rf "$TMPDIR"' EXIT
}

# Optimised enough for an emulator, and quick to compile.
CROSS_OPTIONS=(-DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 -DSCENEDB_WERROR=ON
    -DSCENEDB_INSTALL=OFF)

# This machine's turn at the files that travel: it leaves its own, and reads the other platforms'.
exchange_files() {
    export SCENEDB_TRAVEL=$PWD/build-travel
    mkdir -p "$SCENEDB_TRAVEL"
    configure_for_tests build
    build build -j "$JOBS" --target file_travel
    build/tests/file/file_travel >&2
}
