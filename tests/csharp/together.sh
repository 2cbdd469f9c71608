# A C program writes, a C# program changes and a Python script watches one file.
# $1: source, $2: build.
set -eu
[ -d "$2/python" ] || exit 77
await() {
    for _ in $(seq 600); do
        grep -q "$1" heard && return
        sleep 0.05
    done
    echo "the watcher never said: $1"
    exit 1
}
"$2/tests/examples/example_first"
PYTHONPATH=$2/python timeout 60 "$PYTHON" -B "$1/examples/python/watch.py" game.scndb \
    '[Health.hp < 10]' --updates 3 >heard &
await '2 entered /Goblin'
mono "$2/csharp/Tests.exe" heal game.scndb
await '3 left /Goblin'
"$2/tests/examples/example_first"
wait $!
printf '2 entered /Goblin\n3 left /Goblin\n4 entered /Goblin@2\n' | diff - heard
