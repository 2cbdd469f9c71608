#!/bin/sh
# Monsters appear every 10 frames and live for 256, so 26 are alive at a multiple of 10, with health
# 1, 1 - 10/256, ... 1 - 250/256: 13.30 in all. The second run goes on from the first.
set -eu
"$1/example_savegame" >actual
"$1/example_savegame" >second
head -n 2 second >>actual
diff - actual <<END
started: frame 0, 0 monsters, health 0.00
quicksaved: frame 300, 26 monsters, health 13.30
played on: frame 480, 26 monsters, health 13.30
quick.scndb: 5 s played, 26 monsters, version 1
old.scndb: 10 s played, 1 monsters, version 0
spare.scndb: empty
loaded the old save: frame 600, 1 monsters, health 0.75
quickloaded: frame 300, 26 monsters, health 13.30
started: frame 300, 26 monsters, health 13.30
quicksaved: frame 600, 26 monsters, health 13.30
END
