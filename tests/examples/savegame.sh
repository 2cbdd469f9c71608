#!/bin/sh
# A goblin appears every 40 frames, and the hero kills one every 64 for 5 gold. So at frame 300, 8
# have appeared and 4 have died. The quest takes 6. The second run goes on from the first.
set -eu
"$1/example_savegame" >actual
"$1/example_savegame" >second
head -n 2 second >>actual
diff - actual <<END
started: frame 0, 0 characters
quicksaved: frame 300, 5 characters; Hero, health 1.00, 1 torch, 20 gold, goblins to do
played on: frame 480, 6 characters; Hero, health 1.00, 1 torch, 35 gold, goblins done
quick.scndb: 5 s played, version 1
old.scndb: 10 s played, version 0
spare.scndb: empty
loaded the old save: frame 600, 1 characters; Ada, health 0.75, 2 rope
quickloaded: frame 300, 5 characters; Hero, health 1.00, 1 torch, 20 gold, goblins to do
started: frame 300, 5 characters; Hero, health 1.00, 1 torch, 20 gold, goblins to do
quicksaved: frame 600, 7 characters; Hero, health 1.00, 1 torch, 45 gold, goblins done
END
