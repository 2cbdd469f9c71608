#!/bin/sh
set -eu
test "$("$1/example_cloud" | tr '\n' ';')" = "loading 2 entities;loading 2 entities;a changed save: SCN_DAMAGED;"
