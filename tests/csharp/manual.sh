# Each C# block of the page is part of a program that runs. $1: source.
set -eu
example=$(cat "$1"/examples/csharp/*.cs "$1/tests/csharp/HistoryTests.cs" "$1/tests/csharp/engine/Game.cs" | tr -d ' \n')
awk '/^```$/ && inside { inside = 0; print "" } inside { gsub(/ /, ""); printf "%s", $0 }
    /^```csharp$/ { inside = 1 }' "$1/docs/csharp.md" >blocks
[ -s blocks ]
while read -r block; do
    case $example in
    *"$block"*) ;;
    *) echo "no example has: $block" && exit 1 ;;
    esac
done <blocks
