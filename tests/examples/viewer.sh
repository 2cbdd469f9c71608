#!/bin/sh
# The viewer and the simulation as two processes on one file.
set -eu
"$1/example_simulation" fleet.scndb 0 >/dev/null
mkfifo screen
"$1/example_viewer" fleet.scndb >screen &
viewer=$!
trap 'kill $viewer 2>/dev/null || true' EXIT
exec 3<screen

expect() {
    read -r line <&3
    [ "$line" = "$1" ] || { echo "expected '$1', got '$line'" >&2 && exit 1; }
}

expect "entered /Carrier/Scout at 5.0 0.0"
expect "entered /Carrier/Tug at 0.0 9.0"
"$1/example_simulation" fleet.scndb 1 >/dev/null
expect "changed /Carrier/Scout at 5.0 -0.5"
expect "changed /Carrier/Tug at 0.9 9.0"
"$1/example_simulation" fleet.scndb >/dev/null
[ "$(grep left <&3 | tr '\n' ' ')" = "left @2 left @3 " ]
wait $viewer
trap - EXIT
