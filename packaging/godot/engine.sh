# Finds Godot 4, or gets Debian's. Only its unstable suite has one, so the engine is unpacked with
# all its libraries, and started through their loader.

unpack_godot() {
    local root=$1 package
    rm -rf "$root"
    mkdir -p "$root/apt/archives/partial" && touch "$root/apt/status" || return
    DEBIAN_SUITE=unstable private_apt "$root" "$(dpkg --print-architecture)" \
        -o Dir::State::status="$root/apt/status" -o Acquire::Retries=3 \
        install -y --download-only --no-install-recommends godot || return
    for package in "$root"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root" || return; done
    rm -rf "$root/apt"
}

# Sets GODOT to the engine's path, or fails.
find_godot() {
    GODOT=$(command -v godot) && [[ $("$GODOT" --headless --version) == 4.* ]] && return
    local root=$PWD/build-godot-engine libraries
    GODOT=$root/godot
    [ ! -x "$GODOT" ] || return 0
    command -v apt-get >/dev/null || return
    echo "Installing: Debian's godot, in build-godot-engine/" >&2
    unpack_godot "$root" || return
    libraries=$(echo "$root"/usr/lib/*-linux-gnu)
    printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' "$(echo "$libraries"/ld-linux*)" \
        "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" >"$GODOT.new"
    chmod +x "$GODOT.new"
    "$GODOT.new" --headless --version >&2 && mv "$GODOT.new" "$GODOT"
}
