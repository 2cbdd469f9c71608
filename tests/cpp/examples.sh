# The examples work, and each block of the manual is part of one or of a test.
# $1: source, $2: the folder of the programs.
set -eu
test "$("$2/cpp_first")" = "a fighter drinks a potion"
test -s slot1.scndb
if [ -x "$2/../../scenedb" ]; then
    PATH=$2/../..:$PATH sh -c "$(grep '^scenedb slot1' "$1/README.md")" | grep -q '5.0 .*"wolves": 2'
fi

echo load | "$2/cpp_wolves" | grep -q quick.save
printf '%s\n' hunt save hunt | "$2/cpp_wolves"
printf '%s\n' look load look | "$2/cpp_wolves" >seen
diff - seen <<'END'
Turn 2: 26 hp, 2 wolves, 10 arrow, 1 pelt.
Shot wolf 1.
Back to turn 1.
Turn 1: 28 hp, 3 wolves, 11 arrow.
END

cat "$1"/examples/cpp/*.cpp "$1"/tests/cpp/*.hpp | tr -d ' \n' >code
awk '/^```$/ || /^$/ { if (inside) print "" } /^```$/ { inside = 0 }
    inside { gsub(/ /, ""); printf "%s", $0 } /^```cpp$/ { inside = 1 }' \
    "$1/docs/cpp.md" "$1/README.md" >paragraphs
test -s paragraphs
while read -r paragraph; do
    grep -qF -e "$paragraph" code || { echo "no example or test has: $paragraph" && exit 1; }
done <paragraphs
