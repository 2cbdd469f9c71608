# Getting what a command needs: from Debian, else from conda-forge. `./dev` sources this.

RUFF_VERSION=0.16

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs the Debian packages that are missing, saying which first.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt here. If the next step fails, install the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# from_conda FOLDER ADVICE MICROMAMBA-ARGUMENT...: the advice is for those without micromamba.
from_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "$2 Or install micromamba, which then gets it." >&2
        exit 1
    fi
    echo "Installing: ${*:3}, in $1/" >&2
    micromamba create -q -y -p "$(realpath -m "$1")" -c conda-forge "${@:3}" >&2 || exit 1
}

# Puts ruff on PATH.
need_ruff() {
    PATH=$PATH:$PWD/build-ruff/bin
    command -v ruff >/dev/null ||
        from_conda build-ruff "This needs ruff $RUFF_VERSION on PATH." "ruff=$RUFF_VERSION"
}

need_entt() {
    [ -d build-entt/include/entt ] ||
        from_conda build-entt "This needs EnTT's headers in build-entt/include/entt." --no-deps entt=3.16
}

# conda_python FOLDER PACKAGE...: prints the path of an interpreter.
conda_python() {
    [ -x "$1/bin/python" ] || from_conda "$1" \
        "This needs two versions of Python, as NEWEST_PYTHON and OLDEST_PYTHON (3.9, with pytest)." "${@:2}"
    echo "$PWD/$1/bin/python"
}
