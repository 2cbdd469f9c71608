# Each C# block of the page is part of the example program. $1: source.
set -eu
example=$(tr -d ' \n' <"$1/examples/csharp/Autosave.cs")
awk '/^```$/ && inside { inside = 0; print "" } inside { gsub(/ /, ""); printf "%s", $0 }
    /^```csharp$/ { inside = 1 }' "$1/docs/csharp.md" >blocks
[ -s blocks ]
while read -r block; do
    case $example in
    *"$block"*) ;;
    *) echo "the example does not have: $block" && exit 1 ;;
    esac
done <blocks
