#!/bin/sh
# Runs a command in an empty folder, and removes the folder afterwards.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$@"
