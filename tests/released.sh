# Release 0.1, built from the history, against today's build. Part of long_runs.sh.

RELEASED_COMMIT=9ce1249
RELEASED=$PWD/build-released

build_released() {
    if [ ! -d "$RELEASED/source" ]; then
        git cat-file -e "$RELEASED_COMMIT" || {
            echo "This needs release 0.1 from the history: git fetch --unshallow" >&2
            exit 1
        }
        mkdir -p "$RELEASED/source"
        git archive "$RELEASED_COMMIT" | tar -x -C "$RELEASED/source"
    fi
    cmake -S "$RELEASED/source" -B "$RELEASED" -G Ninja --log-level=WARNING >&2
    build "$RELEASED"
}

in_scratch() { sh tests/examples/in_scratch.sh "$@"; }

# They are compiled against the old headers and library, and then run with the new one.
try_released_examples() {
    local old=$RELEASED/source name
    mkdir -p "$RELEASED/examples"
    for name in first savegame simulation viewer; do
        cc -o "$RELEASED/examples/example_$name" -I"$old/storage/include" -I"$old/db/include" -I"$old/query/include" \
            $(find "$old/examples" -path "*/$name*" -name '*.c') -L"$RELEASED" -lscenedb -lm
    done
    for name in first savegame simulation viewer; do
        in_scratch sh "$old/tests/examples/$name.sh" "$RELEASED/examples"
    done
    echo "The C examples of 0.1 run with the new library."
}

# Three checks say that there is no more than 0.1 had. One in each language expects a type to be
# refused that is now stored, and one counts the statuses.
try_released_bindings() {
    local old=$RELEASED/source new=$PWD/build
    sed -i '/class Nested:/{n;s/Health/complex/}' "$old/tests/python/test_components.py"
    (cd "$old" && PYTHONPATH=$new/python "$PYTHON" -B -m pytest -q --capture=sys -p no:cacheprovider \
        -k 'not test_each_status_has_a_class')
    sed '/Define<Named>/d' "$old/tests/csharp/SceneTests.cs" >"$RELEASED/SceneTests.cs"
    mcs -unsafe -warn:0 -r:System.Numerics -r:"$new/csharp/SceneDb.dll" -out:"$RELEASED/Tests.exe" \
        "$old"/tests/csharp/{Runner,Declarations,LifetimeTests}.cs "$RELEASED/SceneTests.cs"
    MONO_PATH=$new/csharp in_scratch mono "$RELEASED/Tests.exe"
}

try_files_in_released() (
    local old=$RELEASED/scenedb new=$PWD/build/scenedb level=$PWD/examples/keep.gltf folder feature
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    cd "$folder"
    export XDG_CACHE_HOME=$folder
    "$new" --unsynced plain.scndb "import $level" 'component Health { hp: i32 = 100 }' \
        'add //Goblin* #enemy Health' 'destroy //Goblin1' undo 'export new.jsonl' >/dev/null
    "$old" plain.scndb check 'export old.jsonl' >/dev/null
    cmp new.jsonl old.jsonl
    for feature in 'component Bag { items: map<string, i32> }' 'index Health.hp' 'history on'; do
        cp plain.scndb newer.scndb
        "$new" newer.scndb "$feature" >/dev/null
        cp newer.scndb before.scndb
        if "$old" newer.scndb 'count //*' 2>refusal; then return 1; fi
        grep -q 'newer.scndb.*format' refusal
        cmp before.scndb newer.scndb
    done
    echo "0.1 opens a file that uses nothing new, and refuses the others by name."
)

command_released() {
    need "${CSHARP_PACKAGES[@]}"
    configure_for_tests build -DSCENEDB_CSHARP=ON
    build build --target scenedb scenedb_shared scenedb_python csharp_SceneDb.dll
    build_released
    try_files_in_released
    export LD_LIBRARY_PATH=$PWD/build
    try_released_examples
    try_released_bindings
}
