#!/bin/sh
# The first run creates the file and the second opens it. The program fits in 30 lines.
set -eu
test "$("$1/example_first")" = "Goblin is hurt"
test "$("$1/example_first" | wc -l)" -eq 2
test "$(wc -l <"$(dirname "$0")/../../examples/first.c")" -le 30
