#!/usr/bin/env bash
# Uses scenedb as an outside project does. Usage: check.sh CHECK [BUILD_FOLDER]
# The outside projects are the examples in docs/install.md.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
check=$1
build=$(realpath -m "${2:-$source/build}")
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH

fail() {
    echo "$check: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || fail "$* failed:"$'\n'"$(cat "$work/log")"
}

# expect TEXT COMMAND...: runs it in an empty folder.
expect() {
    local output
    output=$(cd "$(mktemp -d -p "$work")" && "${@:2}") || fail "${*:2} failed"
    [ "$output" = "$1" ] || fail "${*:2} printed '$output', not '$1'"
}

# example LANGUAGE N: the Nth block of that language in the manual.
example() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '
        /^```/ { inside = $0 == fence && ++seen == wanted; next }
        inside' "$source/docs/install.md"
}

# project FOLDER N: the example program with the manual's Nth CMakeLists.txt.
project() {
    mkdir "$1"
    example c 1 >"$1/main.c"
    example cmake "$2" >"$1/CMakeLists.txt"
}

build_and_run() {
    quietly cmake -S "$1" -B "$1/build" -G Ninja "${@:2}"
    quietly cmake --build "$1/build"
    expect "$(example text 1)" "$work/$1/build/game"
}

# A repository with the files as they are now, whether committed or not.
snapshot() {
    mkdir repository
    (cd "$source" && git ls-files -z --cached --others --exclude-standard |
        tar --null -T - --ignore-failed-read -c) | tar -x -C repository
    git init -q -b main repository
    git -C repository add -A
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm Snapshot
}

use_program() {
    expect '{"count":1}' "$@" --mode jsonl level.scndb 'create /Goblin #enemy' 'count #enemy'
}

use_package() {
    expect /Goblin "$@" -c '
import scenedb
with scenedb.create("level.scndb") as db:
    db.execute("create /Goblin #enemy")
    print(db.execute("find #enemy")[0].locator, end="")'
}

# The rest of the line is pip's.
install_and_use_in_venv() {
    rm -rf venv
    quietly "$python" -m venv venv
    quietly venv/bin/pip install --no-index --no-cache-dir "$@"
    use_package "$work/venv/bin/python"
    use_program "$work/venv/bin/scenedb"
    ls venv/lib/*/site-packages/scenedb/py.typed venv/share/man/man1/scenedb.1 >/dev/null
}

# The shared library exports what the headers declare, and the static one claims no other prefix.
check_exports() {
    cat "$source"/{storage,db,query}/include/scenedb/*.h | tr '\n' ' ' | grep -o 'SCN_API [^;(#]*(' |
        grep -o 'scn_[a-z0-9_]*($' | tr -d '(' | sort >declared
    nm -D --defined-only --format=just-symbols "$build/libscenedb.so" | sort >exported
    grep -qx scn_db_open declared || fail "found no declarations"
    diff declared exported || fail "< is declared but not exported, > the reverse"
    nm -g --defined-only --format=just-symbols "$build/libscenedb.a" >global
    ! grep -vE '^(scn_|sdb_|$)|:$' global || fail "the static library defines those names"
}

check_headers() {
    local header flags=(-fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Werror -Iinclude)
    mkdir include units
    cp -r "$source"/{storage,db,query}/include/* include
    for header in $(cd include && find . -name '*.h' -printf '%P\n'); do
        printf '#include <%s>\n' "$header" "$header" >"units/${header//\//_}.c"
    done
    cc -std=c11 "${flags[@]}" units/*.c
    c++ -std=c++17 -x c++ "${flags[@]}" units/*.c
}

check_installed() {
    quietly cmake --install "$build" --prefix "$work/first"
    mv first prefix
    export PKG_CONFIG_PATH
    PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name scenedb.pc)")
    local libdir=${PKG_CONFIG_PATH%/*}
    [[ $(readelf -d "$libdir/libscenedb.so") == *'soname: [libscenedb.so.0]'* ]] || fail "no soname"
    if [ -e "$build/scenedb" ]; then
        use_program "$work/prefix/bin/scenedb"
        [ -s prefix/share/man/man1/scenedb.1 ] || fail "no man page"
    fi

    project shared 1
    build_and_run shared -DCMAKE_PREFIX_PATH="$work/prefix"

    project cxx 1
    example cpp 1 >cxx/main.cpp
    sed -i 's/game C)/game CXX)/; s/main\.c/main.cpp/; s/::scenedb/::static/' cxx/CMakeLists.txt
    build_and_run cxx -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_CXX_STANDARD=17

    cc shared/main.c $(pkg-config --cflags --libs scenedb) -o game
    LD_LIBRARY_PATH=$libdir expect "$(example text 1)" "$work/game"
    rm "$libdir"/libscenedb.so*
    cc shared/main.c $(pkg-config --static --cflags --libs scenedb) -o game
    expect "$(example text 1)" "$work/game"
}

# As part of another project, scenedb brings no tests or install rules and changes no setting.
check_subdirectory() {
    project outer 3
    ln -s "$source" outer/scenedb
    quietly cmake -S outer -B outer/build -G Ninja
    ninja -C outer/build -t targets all >targets
    ! grep -E '^install:|^package:|/tests/' targets || fail "those targets were added"
    grep -qx 'CMAKE_BUILD_TYPE:STRING=' outer/build/CMakeCache.txt || fail "the build type was set"
    ninja -C outer/build -t commands game | grep 'game.dir/main.c.o -c' >command
    ! grep -e -Wall command || fail "our warnings reached the outer project"
    (cd outer/build && sh "$work/command")
}

check_fetch() {
    snapshot
    project outer 2
    sed -i "s|GIT_REPOSITORY [^ ]*|GIT_REPOSITORY file://$work/repository|" outer/CMakeLists.txt
    build_and_run outer
    project beside 3
    ln -s "$source" beside/scenedb
    build_and_run beside
}

check_pip() {
    snapshot
    install_and_use_in_venv "git+file://$work/repository"
    ! PATH=$work/venv/bin venv/bin/pip wheel --no-index ./repository >log 2>&1 ||
        fail "pip built a wheel without cmake"
    grep -q 'apt-get install .*cmake' log || fail "no advice when cmake is missing: $(cat log)"
}

# The wheel is made from the source archive, which tests that too. The archive stays in
# BUILD_FOLDER/dist.
check_wheel() {
    PYTHONPATH=$source/packaging "$python" -B -c 'import wheel_backend as b; b.build_sdist(".")'
    quietly "$python" -m venv venv
    quietly venv/bin/pip wheel --no-index --no-cache-dir scenedb-*.tar.gz
    install_and_use_in_venv scenedb-*.whl
    install -D -m 644 -t "$build/dist" scenedb-*.tar.gz
}

# One wheel serves every Python version: build it on the newest, and run the tests on the oldest.
check_versions() {
    : "${NEWEST_PYTHON:?}" "${OLDEST_PYTHON:?which has pytest}"
    snapshot
    quietly "$NEWEST_PYTHON" -m venv builder
    quietly builder/bin/pip wheel --no-index --no-cache-dir ./repository
    python=$OLDEST_PYTHON install_and_use_in_venv scenedb-*.whl
    quietly venv/bin/pip install --no-index --no-cache-dir --target installed scenedb-*.whl
    PYTHONPATH=$work/installed quietly "$OLDEST_PYTHON" -B -m pytest -q -p no:cacheprovider \
        repository/tests/python
    echo "$check: built on $("$NEWEST_PYTHON" -V), run on $("$OLDEST_PYTHON" -V): $(tail -1 log)"
}

# The package stays in BUILD_FOLDER/dist.
check_deb() {
    quietly cpack --config "$build/CPackConfig.cmake" -B "$work"
    [[ $(dpkg-deb --field scenedb_*.deb Depends) == *liblmdb0* ]] || fail "no dependencies"
    dpkg-deb --extract scenedb_*.deb root
    use_program "$work/root/usr/bin/scenedb"
    project outer 1
    build_and_run outer -DCMAKE_PREFIX_PATH="$work/root/usr"
    install -D -m 644 -t "$build/dist" scenedb_*.deb
}

# needs_only PATTERN OBJDUMP FILE...: the files load no other libraries.
needs_only() {
    "$2" -p "${@:3}" | sed -n 's/^ *NEEDED *//p; s/^\tDLL Name: //p' >needed
    [ -s needed ] || fail "no libraries are listed for ${*:3}"
    ! grep -vixE "$1" needed || fail "those libraries are not part of the system"
}

has_licences() {
    local name
    for name in lmdb xxhash sqlite zstd libsodium "${@:2}"; do
        [ -s "$1/$name.txt" ] || fail "$1 has no licence for $name"
    done
}

# link_both_ways PREFIX [CMAKE-OPTION...]: builds the manual's program in shared/ and static/.
link_both_ways() {
    local kind
    project shared 1
    project static 1
    sed -i 's/::scenedb/::static/' static/CMakeLists.txt
    for kind in shared static; do
        quietly cmake -S $kind -B $kind/build -G Ninja -DCMAKE_{PREFIX_PATH,FIND_ROOT_PATH}="$1" "${@:2}"
        quietly cmake --build $kind/build
    done
}

check_carried_linux() {
    tar -xf "$build"/dist/scenedb-*-linux-*.tar.gz --strip-components=1 --one-top-level=root
    use_program "$work/root/bin/scenedb"
    link_both_ways "$work/root"
    expect "$(example text 1)" "$work/shared/build/game"
    expect "$(example text 1)" "$work/static/build/game"
    install_and_use_in_venv "$build"/dist/scenedb-*-manylinux*.whl
    needs_only 'lib[cm]\.so\.6|ld-linux.*' objdump root/{bin/scenedb,lib/libscenedb.so} \
        static/build/game venv/bin/scenedb venv/lib/*/site-packages/scenedb/*.so
    has_licences root/share/doc/scenedb/licences libedit2
    has_licences venv/lib/*/site-packages/scenedb-*.dist-info/licenses libedit2
}

# Python will not start under Wine unless its streams are pipes.
wine_piped() {
    : | wine "$@" 2> >(cat >&2) | tr -d '\r'
}

# WINEPREFIX is an empty one.
check_carried_windows() {
    cmake -E tar xf "$build"/dist/scenedb-*-windows-*.zip
    mv scenedb-* root
    use_program wine_piped "$work/root/bin/scenedb.exe"
    link_both_ways "$work/root" -DCMAKE_TOOLCHAIN_FILE="$source/packaging/cross/windows.cmake"
    expect "$(example text 1)" wine_piped "$work/static/build/game.exe"
    cp root/bin/libscenedb.dll shared/build
    expect "$(example text 1)" wine_piped "$work/shared/build/game.exe"
    quietly wine_piped "${WINDOWS_PYTHON:?}/python.exe" -m pip install --no-index --no-cache-dir \
        --prefix python "$build"/dist/scenedb-*-win_amd64.whl
    PYTHONPATH=$work/python/Lib/site-packages use_package wine_piped "$WINDOWS_PYTHON/python.exe"
    use_program wine_piped "$work/python/Scripts/scenedb.exe"
    needs_only '(advapi32|bcrypt|kernel32|msvcrt|ntdll|python3|shell32|user32|ws2_32)\.dll' \
        x86_64-w64-mingw32-objdump root/bin/* python/Lib/site-packages/scenedb/*.pyd
    has_licences root/share/doc/scenedb/licences mingw-w64-common
    has_licences python/Lib/site-packages/scenedb-*.dist-info/licenses mingw-w64-common
}

"check_$check"
echo "$check: passed"
