# Both ways round an engine's own Transform. $1: source, $2: build.
set -eu
compile() { mcs -langversion:7.2 -unsafe -warnaserror -r:System.Numerics -out:game.exe "$@"; }
game=$1/tests/csharp/engine/Game.cs
cp "$2/csharp/SceneDb.dll" .
compile -r:SceneDb.dll "$game"
mono game.exe
compile -define:SCENEDB_RENAME_TRANSFORM "$game" "$2/csharp/Declarations.g.cs" \
    "$1"/bindings/csharp/*.cs "$1"/bindings/csharp/[NS]*/*.cs
mono game.exe
