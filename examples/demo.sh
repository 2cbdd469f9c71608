#!/bin/sh
# Imports a small level, then queries, changes, saves and merges it. Each step is a new process.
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
        *[!a-z0-9.-]*) printf " '%s'" "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    printf '\n'
    "$program" "$@" 2>&1
}

note 'Import a glTF level. The first command that writes creates the file.'
run keep.scndb 'import keep.gltf'
run keep.scndb 'tree /Keep'

note 'Give it gameplay data. Components can hold structs, lists and maps.'
run keep.scndb 'component Health { hp: i32 = 100 }' 'add //Goblin* #enemy Health { hp: 30 }'
run keep.scndb 'add //Troll #enemy.boss Health' 'add //Chest #loot'
run keep.scndb 'struct Item { id: string, count: i32 = 1 }' 'component Bag { items: Item[] }'
run keep.scndb 'add /Player Bag { items: [{ id: "sword" }, { id: "arrow", count: 20 }] }'

note 'Save, play a little, and ask questions.'
run keep.scndb 'save slot1.save packed'
run keep.scndb 'set #enemy[distance(/Player) < 20] Health.hp = Health.hp - 25' \
    'set /Player Bag.items[1].count = 19'
run keep.scndb 'find #enemy select name(), Health.hp as hp, world() order by hp'
run --mode jsonl keep.scndb 'find ["sword" in Bag.items[*].id] select name(), Bag.items'
run keep.scndb 'map //*'

note 'See what has changed since the save. A mistake can be undone.'
run keep.scndb 'diff slot1.save'
run keep.scndb 'destroy tree /Keep' undo

note 'Merge what was played on another device from the same save.'
run laptop.scndb 'restore slot1.save' 'set //Troll Health.hp = 60'
run keep.scndb 'merge laptop.scndb base slot1.save' 'find #enemy select name(), Health.hp' check

note "To go on by yourself, in the shell or in the browser:"
printf '$ %s %s\n' "$program" "$examples/keep.gltf" "$program" "$examples/keep.gltf explore"
