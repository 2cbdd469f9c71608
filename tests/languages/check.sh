# Each language loads what each has saved, also after all have saved over it. The arguments are the
# languages' commands.
set -eux
for first in "$@"; do
    rm -f world.scndb*
    $first save world.scndb
    for each in "$@"; do $each load world.scndb; done
    for each in "$@"; do $each save world.scndb; done
    $first load world.scndb
done
