# One compiler's turn at the frozen names and at the mistakes. Nothing is run.
# $1: source, $2: EnTT's headers or "", $3: the compiler.
set -eu
source=$1 entt=$2 compiler=$3
command -v "$compiler" >/dev/null || exit 77

compile() {
    LC_ALL=C "$compiler" -fsyntax-only -x c++ -I"$source/storage/include" -I"$source/db/include" \
        -I"$source/query/include" -I"$source/bindings/cpp/include" "$@"
}

names() {
    compile -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual \
        -Wold-style-cast -Wdouble-promotion -Wnon-virtual-dtor "$@" "$source/tests/frozen/0.2/cpp-names.def"
}

names -std=c++17 ${entt:+-isystem "$entt" -DWITH_ENTT}
names -std=c++20 -fno-exceptions -fno-rtti

case $compiler in *mingw*) exit 0 ;; esac # whose messages are GCC's
sed -n 's|.*// says: ||p' "$source/tests/cpp/mistakes.def" >expected
compile -std=c++17 "$source/tests/cpp/mistakes.def" 2>&1 | grep 'error:' >errors
while read -r part; do
    [ "$(grep -cF -e "$part" errors)" = 1 ] || { echo "not said once: $part" && cat errors && exit 1; }
done <expected
! grep -vF -f expected errors
