#!/bin/sh
# The simulation alone: a second run takes up where the first one stopped.
set -eu
"$1/example_simulation" fleet.scndb 2 >flown
"$1/example_simulation" fleet.scndb 0 >>flown
diff - flown <<'END'
@2 takes off with 30 litres
@3 takes off with 60 litres
@3 lands with 58 litres
@2 lands with 28 litres
@2 takes off with 28 litres
@3 takes off with 58 litres
@3 lands with 58 litres
@2 lands with 28 litres
END
