#!/bin/sh
set -eu
test "$("$1/example_undo")" = "the lamp is at 30, with 70 fuel
the lamp is at 0, with 70 fuel"
