#!/usr/bin/env bash
# manual.sh PAGE SCENEDB C_EXAMPLE
# Runs the page's examples in order on one file. A csv or text block is the output of the one before.
set -euo pipefail
page=$1 example=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PATH=${2%/*}:$PATH XDG_CACHE_HOME=$work/cache

awk '/^```/ { if (file) close(file); file = file ? "" : sprintf("block%03d.%s", ++count, substr($0, 4)); next }
     file { print > file }' "$page"

for block in block*; do
    case ${block#*.} in
    scenedb) scenedb --mode csv level.scndb <"$block" >output ;;
    sh) bash -e "$block" >output ;;
    c) "$example" >output ;;
    csv | text) tr -d '\r' <output | diff -u "$block" - ;;
    *) echo "cannot run $block" >&2 && exit 1 ;;
    esac
done
