# The binding's functions, structs and enumerators against the headers. $1: source, $2: build.
set -eu
check() {
    c++ -std=c++17 -fsyntax-only -I"$1/storage/include" -I"$1/db/include" -I"$1/query/include" "$2"
}
mono "$2/csharp/Tests.exe" declarations >declared.cpp
check "$1" declared.cpp
# The check can fail: here is one function with an argument of another size.
sed 's/agrees(scn_entity_destroy, 4, 1000, 8)/agrees(scn_entity_destroy, 4, 1000, 4)/' \
    declared.cpp >wrong.cpp
if check "$1" wrong.cpp 2>/dev/null; then
    echo "a wrong declaration passed"
    exit 1
fi
