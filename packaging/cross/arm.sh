# `./dev arm [quick | CTEST-ARGUMENT...]`: builds for 64-bit Arm Linux, and runs the tests under qemu.

# What depends most on the processor: files, sharing, saves, numbers and the structures.
QUICK_ARM_TESTS='^(file_|frozen_|number_|saves_|storage_|follow_(sharing|stress)$|shell_(demo|explore))'

ARM_LIBRARIES=(libc6 libgcc-s1 liblmdb0 liblmdb-dev libxxhash-dev libzstd1 libzstd-dev libsodium23
    libsodium-dev libsqlite3-0 libsqlite3-dev libyajl2 libyajl-dev libyaml-0-2 libyaml-dev
    libutf8proc2 libutf8proc-dev libedit2 libedit-dev libtinfo6 libbsd0 libmd0 libcmocka0
    libcmocka-dev libcivetweb1 libcivetweb-dev)

unpack_arm_libraries() {
    local root=$1 package
    [ ! -e "$root/complete" ] || [ "$(<"$root/complete")" != "${ARM_LIBRARIES[*]}" ] || return 0
    mkdir -p "$root/packages"
    (cd "$root/packages" && private_apt "$root" arm64 download "${ARM_LIBRARIES[@]}")
    for package in "$root"/packages/*.deb; do dpkg-deb -x "$package" "$root"; done
    echo "${ARM_LIBRARIES[*]}" >"$root/complete"
}

build_arm() {
    need "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    local root=$PWD/build-arm/root
    export QEMU_LD_PREFIX=$root
    unpack_arm_libraries "$root"
    configure build-arm "${CROSS_OPTIONS[@]}" -DCMAKE_TOOLCHAIN_FILE="$PWD/packaging/cross/arm.cmake" \
        -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_SKIP_BUILD_RPATH=ON -DSCENEDB_TESTS=ON \
        -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu"
    build build-arm -j "$JOBS"
}

test_large_pages() {
    local size
    for size in 16384 65536; do
        SCENEDB_PAGE_SIZE=$size QEMU_SET_ENV=LD_PRELOAD=$PWD/build-arm/tests/libpage_size.so \
            ctest --test-dir build-arm -j "$JOBS" --output-on-failure \
            -R '^(file_(compact|growing|records|travel)|saves_(inspect|restore|salvage|save)|frozen_save)$'
    done
}

run_arm() {
    local chosen=("$@")
    [ "${1:-}" != quick ] || chosen=(-R "$QUICK_ARM_TESTS")
    build_arm
    scratch_in_memory
    exchange_files
    ctest --test-dir build-arm -j "$JOBS" --output-on-failure --no-tests=error "${chosen[@]}"
    [ "${1:-}" = -R ] || test_large_pages
    exchange_files
}
