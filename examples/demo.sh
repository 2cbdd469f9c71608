#!/bin/sh
# Imports a small level, then queries, changes, draws and compares it. Each step is a new process.
# Usage: examples/demo.sh PATH/TO/scenedb
set -eu

program=$(command -v "${1:-scenedb}") || {
    echo "usage: $0 PATH/TO/scenedb" >&2
    exit 2
}
program=$(cd "$(dirname "$program")" && pwd)/$(basename "$program")
examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$examples/keep.gltf" "$scratch"
cd "$scratch"
export XDG_CACHE_HOME="$scratch/cache"

note() {
    printf '\n# %s\n' "$1"
}

# Shows the command line as it would be typed, then runs it.
run() {
    printf '$ scenedb'
    for word; do
        case $word in
        *[!a-z.-]*) printf " '%s'" "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    printf '\n'
    "$program" "$@" 2>&1
}

note 'Import a glTF level. The first command that writes creates the file.'
run keep.scndb 'import keep.gltf'
run keep.scndb 'tree /Keep'

note 'Give it gameplay data.'
run keep.scndb 'component Health { hp: i32 = 100 }' 'add //Goblin* #enemy Health { hp: 30 }'
run keep.scndb 'add //Troll #enemy.boss Health' 'add //Chest #loot'

note 'Save, play a little, and ask questions.'
run keep.scndb 'save slot1.scndb'
run keep.scndb 'set #enemy[distance(/Player) < 20] Health.hp = Health.hp - 25'
run keep.scndb 'find #enemy select name(), Health.hp as hp, world() order by hp'
run --mode jsonl keep.scndb 'find /Keep/*[has(./Chest) and not has(./Chest/Key)]'
run keep.scndb 'map //*'

note 'See what has changed since the save, and load it back.'
run keep.scndb 'destroy #enemy[Health.hp < 10]' 'diff slot1.scndb'
run keep.scndb 'restore slot1.scndb' 'count #enemy' check

note "To explore by yourself, run this and type: import $examples/keep.gltf"
printf '$ %s keep.scndb\n' "$program"
