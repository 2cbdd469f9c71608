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
        mkdir -p "$state/lists/partial"
        printf '%s %s %s main\n' deb "$mirror" "$suite" deb-src "$mirror" "$suite" >"$state/sources.list"
        apt-get "${options[@]}" update >&2
        touch "$state/updated"
    fi
    apt-get "${options[@]}" "${@:3}" >&2
}

# Unpacks Debian's sources of the dependencies, each as build-sources/NAME.
fetch_sources() {
    local sources=$PWD/build-sources name
    [ ! -e "$sources/complete" ] || return 0
    need dpkg-dev make tcl
    rm -rf "$sources"
    mkdir -p "$sources"
    for name in lmdb xxhash libzstd libsodium utf8proc yajl libyaml sqlite3 cmocka; do
        (cd "$sources" && private_apt "$sources" "$(dpkg --print-architecture)" source "$name" &&
            mv "$name"-*/ "$name")
    done
    (cd "$sources/sqlite3" && ./configure --disable-tcl && make sqlite3.c) >"$sources/sqlite3.log" 2>&1
    touch "$sources/complete"
}

# build_dependencies FOLDER CMAKE-OPTION...: static libraries and headers, in FOLDER/prefix.
build_dependencies() {
    fetch_sources
    cmake -S packaging/cross/dependencies -B "$1/dependencies" -G Ninja --log-level=WARNING \
        -DSOURCES="$PWD/build-sources" -DCMAKE_INSTALL_PREFIX="$PWD/$1/prefix" \
        -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG" \
        -DCMAKE_BUILD_TYPE=Release "${@:2}" >&2
    build "$1/dependencies" -j "$JOBS" --target install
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
