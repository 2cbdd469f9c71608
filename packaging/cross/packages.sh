# The packages that carry their dependencies: an archive and a wheel, for Linux and for Windows.
. packaging/cross/windows.sh

# make_packages linux|windows WHEEL-PLATFORM CMAKE-OPTION...: leaves both in build/dist.
make_packages() {
    local folder=build-bundle-$1 dist=$PWD/build/dist name
    run_bundle "$1" -DSCENEDB_SHELL=ON -DSCENEDB_PYTHON=ON "${@:3}" >/dev/null
    name=scenedb-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$folder/CMakeCache.txt")-$1-$(uname -m)
    mkdir -p "$dist"
    rm -rf "${folder:?}/$name"
    cmake --install "$folder" --strip --prefix "$PWD/$folder/$name" >&2
    case $1 in
    linux) tar -C "$folder" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name" ;;
    windows) (cd "$folder" && cmake -E tar cf "$dist/$name.zip" --format=zip "$name") ;;
    esac
    "$PYTHON" -B packaging/wheel_backend.py "$folder" "$2" \
        "$folder/$name/share/doc/scenedb/licences" "$dist" >&2
}

package_linux() {
    need "${BUILD_PACKAGES[@]}" python3-dev python3-venv binutils
    make_packages linux "manylinux_$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)_$(uname -m)" \
        -DPython3_EXECUTABLE="$(command -v "$PYTHON")"
    tests/install/check.sh carried_linux build
}

package_windows() (
    need_windows_python
    make_packages windows win_amd64 -DSCENEDB_WINDOWS_PYTHON="$WINDOWS_PYTHON"
    rm -rf build-bundle-windows/wine
    start_wine "$PWD/build-bundle-windows/wine"
    WINDOWS_PYTHON=$WINDOWS_PYTHON tests/install/check.sh carried_windows build
)

run_packages() {
    local platform
    (($#)) || set -- linux windows
    for platform in "$@"; do "package_$platform"; done
}
